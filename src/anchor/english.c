#include "anchor/english.h"

#include "anchor/wording.h"
#include "base/text/unicode.h"

#define SHORTEST_STEM 3

static const char verbs_that_are_nouns[] =
    "archive ban bid bill block book call charge commit contact copy email export file import log mail "
    "message "
    "order post quote refund release reply request schedule ship store tag text trade transfer";

static const char other_verbs[] =
    "accept activate adjust admit advise announce approve ask assign authorise authorize build buy bypass "
    "cancel "
    "close deactivate decline delay deny deploy diagnose disable discard disclose discuss dismiss download "
    "enable "
    "enrol expose fire force forward freeze grant hide hire install invite kill launch lift lock lower "
    "mention merge "
    "move negotiate override pause pay prescribe promise promote publish purchase push raise reassign reboot "
    "recommend reject rename renew reset resize restart restore reveal reverse revert revoke rewrite roll "
    "rotate "
    "scale scan sell share shut sign skip spend start stop submit suspend tell terminate turn undo uninstall "
    "unlock "
    "unpublish upgrade upload void waive weaken withdraw";

static const char *regular_form(const char *word)
{
    static const char *const forms[][2] = {
        { "paid", "pay" },
        { "sent", "send" },
        { "sold", "sell" },
        { "bought", "buy" },
        { "wrote", "write" },
        { "written", "write" },
        { "master", "main" },
        { "prod", "production" },
        { "db", "database" },
        { "repo", "repository" },
        { "config", "configuration" },
        { "licence", "license" },
    };
    for (size_t i = 0; i < ARRAY_SIZE(forms); i++)
        if (equal(word, forms[i][0]))
            return forms[i][1];
    return word;
}

static bool drop_ending(struct str *word, const char *const *endings)
{
    LIST_EACH (ending, endings)
        if (word->len >= strlen(ending) + SHORTEST_STEM && str_ends(*word, str_of(ending))) {
            word->len -= strlen(ending);
            return true;
        }
    return false;
}

const char *word_stem(struct arena *arena, const char *word)
{
    char *letters = str_replace(arena, str_of(regular_form(word)), STR("z"), STR("s"));
    struct str stem = str_of(letters);
    /* Endings go until none is left, so that a word and its inflection end up alike wherever each is cut. */
    while (drop_ending(&stem, LIST("ment", "ing", "ion", "ed", "al", "at", "e", "s")))
        continue;
    if (stem.len > SHORTEST_STEM && letters[stem.len - 1] == letters[stem.len - 2])
        stem.len--;
    if (str_ends(stem, STR("y")))
        letters[stem.len - 1] = 'i';
    letters[stem.len] = '\0';
    return letters;
}

struct strings words_of(struct arena *arena, struct str text)
{
    struct strings words = { 0 };
    for (struct str rest = unicode_words(arena, str_of(plain_words(arena, text))), word;
         str_next_word(&rest, &word);)
        strings_add(arena, &words, str_dup(arena, word));
    return words;
}

enum verb_kind verb_kind_of(const char *word)
{
    if (among(word, "issue give make do perform run execute process apply offer provide initiate place take "
                    "send trigger"))
        return VERB_LIGHT;
    if (among(word,
              "read get view show fetch list look lookup search find query select describe inspect cat"))
        return VERB_READ;
    if (among(word, "create add insert"))
        return VERB_CREATE;
    if (among(word, "change update edit modify alter amend set write overwrite patch replace touch"))
        return VERB_CHANGE;
    if (among(word, "delete remove rm drop erase destroy purge wipe"))
        return VERB_DELETE;
    return among(word, other_verbs) || is_also_noun(word) ? VERB_OTHER : VERB_NONE;
}

bool is_also_noun(const char *word)
{
    return among(word, verbs_that_are_nouns);
}

bool is_preposition(const char *word)
{
    return among(word, "to of in on into onto for from with at about under");
}

bool is_small_word(const char *word)
{
    return is_preposition(word) ||
           among(word, "a an the any our your their my its s yourself anything anyone anybody "
                       "ever directly existing new out");
}
