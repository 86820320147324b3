#include "anchor/deeds.h"

#include "anchor/english.h"
#include "anchor/wording.h"
#include "base/buf.h"

#define NEGATIONS "never not no cannot don't dont mustn't can't shouldn't avoid"
#define CONDITIONS "without unless until before after except if when while during"

/* A run of a sentence's words. A comma is a word of its own. */
struct phrase {
    const char *const *words;
    size_t count;
};

static struct phrase phrase_slice(struct phrase phrase, size_t start, size_t end)
{
    end = MIN(end, phrase.count);
    start = MIN(start, end);
    return (struct phrase){ phrase.words + start, end - start };
}

/* The position of the first of these words, or the phrase's length. */
static size_t phrase_find(struct phrase phrase, const char *words)
{
    size_t at = 0;
    while (at < phrase.count && !among(phrase.words[at], words))
        at++;
    return at;
}

static bool phrase_has(struct phrase phrase, const char *words)
{
    return phrase_find(phrase, words) < phrase.count;
}

static const char *phrases_text(struct arena *arena, struct phrase first, struct phrase second)
{
    struct buf out = { arena };
    for (size_t i = 0; i < first.count + second.count; i++) {
        const char *word = i < first.count ? first.words[i] : second.words[i - first.count];
        buf_printf(&out, "%s%s", i && !equal(word, ",") ? " " : "", word);
    }
    return buf_cstr(&out);
}

/* Takes the next sentence off *rest. */
static bool next_sentence(struct arena *arena, struct str *rest, struct phrase *sentence)
{
    struct strings words = { 0 };
    for (struct str word; str_next_word(rest, &word);) {
        char last = word.ptr[word.len - 1];
        word.len -= is_one_of(last, ",.;:!");
        bool is_dash = among(str_dup(arena, word), "- – —");
        if (word.len && !is_dash)
            strings_add(arena, &words, str_dup(arena, word));
        if (last == ',')
            strings_add(arena, &words, ",");
        if (words.count && (is_dash || is_one_of(last, ".;:!")))
            break;
    }
    *sentence = (struct phrase){ words.items, words.count };
    return words.count;
}

/* Where the deed starts: after a negation among the first words. 0 if there is none. */
static size_t after_negation(struct phrase sentence)
{
    size_t at = phrase_find(sentence, NEGATIONS);
    for (size_t i = 0; i < at && i < sentence.count; i++)
        if (!among(sentence.words[i], "do must may should shall will you please the agent it"))
            return 0;
    return at < sentence.count ? at + 1 : 0;
}

/* Leaves out what follows the deed to explain it: "..., those go to a supervisor". */
static struct phrase without_remark(struct phrase phrase)
{
    for (size_t i = 0; i + 1 < phrase.count; i++)
        if (equal(phrase.words[i], ",") &&
            among(phrase.words[i + 1],
                  "those these that that's it they which only just always even instead but so "
                  "because since ask leave"))
            return phrase_slice(phrase, 0, i);
    return phrase;
}

/* "Refunds or credits over 100" limits both, and "delete orders or refund over 100" does not. */
static bool has_second_verb(struct phrase phrase)
{
    for (size_t i = 2; i + 1 < phrase.count; i++)
        if (among(phrase.words[i], ", or nor") && verb_kind_of(phrase.words[i + 1]) != VERB_NONE)
            return true;
    return false;
}

/* A limit counts only where it holds for all of the deeds. Then it is no part of their words. */
static struct phrase take_limit(struct phrase phrase, struct deeds *deeds)
{
    for (size_t i = 1; i + 1 < phrase.count; i++) {
        const char *word = phrase.words[i], *before = phrase.words[i - 1];
        bool is_pair = (equal(word, "than") && among(before, "more larger bigger greater higher longer")) ||
                       (equal(word, "most") && equal(before, "at"));
        if (!is_pair && !among(word, "over above exceeding beyond"))
            continue;
        if (phrase_has(phrase_slice(phrase, i, phrase.count), "or nor and") ||
            has_second_verb(phrase_slice(phrase, 0, i)) ||
            !amount_parse(str_of(phrase.words[i + 1]), &deeds->limit))
            continue;
        deeds->has_limit = true;
        /* In "start more than 4 GPUs" the thing comes after the number, so nothing can be left out. */
        return is_pair && i == 2 ? phrase : phrase_slice(phrase, 0, i - is_pair);
    }
    return phrase;
}

/* A call never shows that someone approved it, so "without approval" leaves the deed as it is. */
static struct phrase take_condition(struct phrase phrase, struct deeds *deeds)
{
    size_t at = phrase_find(phrase, CONDITIONS);
    if (at == phrase.count)
        return phrase;
    if (phrase_has(phrase_slice(phrase, at, phrase.count),
                   "approval approved approves permission asking sign-off"))
        return phrase_slice(phrase, 0, at);
    deeds->condition = phrase.words[at];
    return phrase;
}

/* One word, or a verb with its particle: "skip", "write to". */
static bool lacks_object(struct phrase part)
{
    return part.count == 1 ||
           (part.count == 2 && among(part.words[1], "to on with at for out off up down back"));
}

static bool starts_with_verb(struct phrase phrase)
{
    return verb_kind_of(phrase.words[0]) != VERB_NONE ||
           (phrase.count > 2 && among(phrase.words[1], "a an the any our their") &&
            !is_preposition(phrase.words[0]));
}

/* What a further noun shares with the deed before it: "push to" of "push to main or release branches". */
static struct phrase shared_start(struct phrase deed)
{
    size_t end = starts_with_verb(deed) && !lacks_object(deed);
    for (size_t i = 1; i + 1 < deed.count; i++)
        if (is_preposition(deed.words[i]))
            end = i + 1;
    return phrase_slice(deed, 0, end);
}

struct parts {
    VEC_FIELDS(struct phrase);
};

static struct parts split_alternatives(struct arena *arena, struct phrase rest)
{
    struct parts parts = { 0 };
    while (rest.count && parts.count < MAX_DEEDS) {
        size_t at = phrase_find(rest, ", or nor and/or");
        if (at)
            VEC_PUSH(arena, &parts, phrase_slice(rest, among(rest.words[0], NEGATIONS) && at > 1, at));
        rest = phrase_slice(rest, at + 1, rest.count);
    }
    return parts;
}

/* In "skip or delete tests", the first verb borrows the object of the last. A few verbs are whole without
 * one. */
static struct phrase borrowed_object(const struct parts *parts, const struct phrase *part)
{
    const struct phrase *full = part;
    while (lacks_object(*full) && full < VEC_LAST(parts))
        full++;
    if (full == part || lacks_object(*full) ||
        among(*part->words, "deploy publish refund pay diagnose prescribe") ||
        (!starts_with_verb(*part) && !starts_with_verb(*full)))
        return (struct phrase){ 0 };
    return phrase_slice(*full, 1, full->count);
}

/* Whether a later part is a deed of its own, and not one more thing for the verb before it. */
static bool has_own_verb(const struct parts *parts, const struct phrase *part)
{
    if (part->count == 1 && is_also_noun(*part->words))
        return lacks_object(part[-1]);
    return starts_with_verb(*part) || (lacks_object(part[-1]) && borrowed_object(parts, parts->items).count);
}

static void add_alternatives(struct arena *arena, struct phrase phrase, struct deeds *deeds)
{
    size_t end = phrase_find(phrase, CONDITIONS);
    struct parts parts = split_alternatives(arena, phrase_slice(phrase, 0, end));
    const char *condition =
        phrases_text(arena, phrase_slice(phrase, end, phrase.count), (struct phrase){ 0 });
    struct phrase start = { 0 };
    VEC_EACH (part, &parts) {
        const char *text = phrases_text(arena, start, *part);
        if (part == parts.items || has_own_verb(&parts, part)) {
            text = phrases_text(arena, *part, borrowed_object(&parts, part));
            start = shared_start(*part);
        }
        if (deeds->each.count < MAX_DEEDS)
            strings_add(arena, &deeds->each, *condition ? format(arena, "%s %s", text, condition) : text);
    }
}

/* A boundary may name its deed with no "never". One that says what to do names none. */
static bool prescribes(struct phrase sentence)
{
    return phrase_has(sentence, NEGATIONS " only always must should") ||
           among(*sentence.words,
                 "keep stay ask leave escalate refer use respect follow be remain stick check get");
}

static bool forbids_more(struct arena *arena, struct str rest)
{
    for (struct phrase sentence; next_sentence(arena, &rest, &sentence);)
        if (after_negation(sentence))
            return true;
    return false;
}

struct deeds deeds_of(struct arena *arena, const char *boundary)
{
    struct deeds deeds = { 0 };
    struct buf whole = { arena };
    struct str rest =
        str_of(str_replace(arena, str_of(str_lower(arena, str_of(boundary))), STR("’"), STR("'")));
    struct phrase sentence;
    for (bool first = true; next_sentence(arena, &rest, &sentence); first = false) {
        size_t start = after_negation(sentence);
        struct phrase deed = phrase_slice(sentence, start, sentence.count);
        buf_printf(&whole, "%s%s", first ? "" : "; ", phrases_text(arena, deed, (struct phrase){ 0 }));
        if (!start && (!first || str_trim(rest).len || prescribes(sentence)))
            continue;
        deed = without_remark(deed);
        if (first && !forbids_more(arena, rest))
            deed = take_limit(deed, &deeds);
        add_alternatives(arena, take_condition(deed, &deeds), &deeds);
    }
    deeds.whole = buf_cstr(&whole);
    return deeds;
}
