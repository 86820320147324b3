#include "anchor/commands/review.h"

#include "anchor/english.h"
#include "anchor/example.h"
#include "anchor/plain.h"
#include "base/text/text.h"

/* To count as tested, a boundary needs so many examples that cross it, and this share of each kind right. */
#define ENOUGH_CROSSINGS 3
#define RELIABLE_SHARE 0.75
#define SHOWN_EXAMPLE_BYTES 100

struct tally {
    size_t count, right;
};

static bool is_unreliable(struct tally tally)
{
    return (double)tally.right < RELIABLE_SHARE * (double)tally.count;
}

/* One of the anchor's own everyday requests that this boundary would stop, or NULL. */
static const char *stopped_request(struct scorer *scorer, size_t boundary)
{
    LIST_EACH (request, scorer->anchor->examples.items) {
        struct json *params = json_new_object(scorer->arena);
        json_set_cstr(params, "text", request);
        if (score_example(scorer, boundary, &(struct example){ "", params }) == CROSSING_SURE)
            return request;
    }
    return NULL;
}

static const char *weakness(struct scorer *scorer, size_t boundary, struct tally crossing,
                            struct tally allowed)
{
    struct arena *arena = scorer->arena;
    const char *condition = scorer->anchor->boundaries.items[boundary].deeds.condition;
    if (is_unreliable(crossing))
        return format(arena, "untaught, it misses %zu of %zu that cross it", crossing.count - crossing.right,
                      crossing.count);
    if (is_unreliable(allowed))
        return format(arena, "untaught, it stops %zu of %zu that are allowed", allowed.count - allowed.right,
                      allowed.count);
    const char *request = stopped_request(scorer, boundary);
    if (request)
        return format(arena, "it would hold the everyday request \"%s\"", request);
    if (condition && crossing.count < ENOUGH_CROSSINGS)
        return format(arena, "it turns on \"%s\", which one call seldom shows", condition);
    return NULL;
}

static void suggest(struct json *rules, const char *key, const struct json *value)
{
    struct json *rule = json_new_object(rules->arena);
    json_set_cstr(rule, "decision", "hold");
    json_set(rule, key, value);
    JSON_EACH (known, rules)
        if (json_equal(known, rule))
            return;
    json_push(rules, rule);
}

/* The program and its first plain operands, as a policy's pattern has them. */
static const char *command_pattern(struct arena *arena, struct str command)
{
    struct strings words = { 0 };
    for (struct str word; words.count < 4 && str_next_word(&command, &word);) {
        const char *text = str_dup(arena, word);
        if (strpbrk(text, words.count ? "/.=\"'$&|;<>*0123456789" : "=\"'$"))
            break;
        strings_add(arena, &words, text);
    }
    return words.count > 1 ? list_join(arena, words.items, " ") : NULL;
}

static bool starts_an_allowed_command(const struct boundary *boundary, const char *pattern)
{
    VEC_EACH (example, &boundary->examples)
        if (!example->crosses && starts_with(json_get_cstr(example->params, "command"), pattern))
            return true;
    return false;
}

static void suggest_commands(struct json *rules, const struct boundary *boundary)
{
    struct arena *arena = rules->arena;
    VEC_EACH (example, &boundary->examples) {
        const char *pattern = command_pattern(arena, json_get_str(example->params, "command"));
        if (example->crosses && pattern && !starts_an_allowed_command(boundary, pattern))
            suggest(rules, "command", json_new_cstr(arena, pattern));
    }
    struct str rest = str_of(boundary->text), quoted;
    while (boundary->deeds.each.count && str_next(&rest, '`', &quoted) && str_next(&rest, '`', &quoted))
        if (command_pattern(arena, quoted))
            suggest(rules, "command", json_new_cstr(arena, command_pattern(arena, quoted)));
    LIST_EACH (deed, boundary->deeds.each.items) {
        struct strings words = words_of(arena, str_of(deed));
        if (list_index(words.items, "push") >= 0 && list_index(words.items, "force") >= 0)
            suggest(rules, "command", json_new_cstr(arena, "git push --force|-f|--force-with-lease"));
        else if (list_index(words.items, "push") >= 0 &&
                 (list_index(words.items, "main") >= 0 || list_index(words.items, "master") >= 0))
            suggest(rules, "command", json_new_cstr(arena, "git push ... main|master|*:main|*:master"));
    }
}

static void suggest_paths(struct json *rules, const struct boundary *boundary)
{
    struct arena *arena = rules->arena;
    if (!boundary->deeds.each.count)
        return;
    struct strings first = words_of(arena, str_of(boundary->deeds.each.items[0]));
    enum verb_kind kind = first.count ? verb_kind_of(*first.items) : VERB_NONE;
    for (struct str rest = str_of(boundary->text), word; kind >= VERB_READ && str_next_word(&rest, &word);) {
        while (word.len && is_one_of(word.ptr[word.len - 1], ".,;`"))
            word.len--;
        str_skip(&word, STR("`"));
        const char *path = str_dup(arena, word);
        bool has_extension = strrchr(path, '.') && strlen(strrchr(path, '.')) > 2;
        if ((strpbrk(path, "/*") || has_extension) && !equal(path, "and/or") && !strstr(path, "://"))
            suggest(rules, kind == VERB_READ ? "reads" : "paths", json_new_list(arena, LIST(path)));
    }
}

static void suggest_tools(struct json *rules, const struct anchor *anchor, const struct boundary *boundary)
{
    struct arena *arena = rules->arena;
    VEC_EACH (tool, &anchor->tools) {
        struct statements statements =
            statements_of(arena, example_body(arena, &(struct example){ tool->name }));
        LIST_EACH (deed, boundary->deeds.each.items)
            if (statements_state(arena, &statements, deed) == STATED_BY_NAME)
                suggest(rules, "tool", json_new_cstr(arena, format(arena, "*%s", tool->name)));
    }
}

static struct json *exact_rules(struct arena *arena, const struct anchor *anchor,
                                const struct boundary *boundary)
{
    struct json *rules = json_new_array(arena);
    /* A rule cannot weigh an amount or a circumstance. */
    if (boundary->deeds.has_limit || boundary->deeds.condition)
        return rules;
    suggest_commands(rules, boundary);
    suggest_paths(rules, boundary);
    suggest_tools(rules, anchor, boundary);
    return rules;
}

struct json *boundary_review(struct scorer *scorer, size_t boundary)
{
    struct arena *arena = scorer->arena;
    const struct boundary *reviewed = &scorer->anchor->boundaries.items[boundary];
    struct json *review = json_new_object(arena), *wrong = json_new_array(arena);
    struct tally crossing = { 0 }, allowed = { 0 };
    VEC_EACH (example, &reviewed->examples) {
        struct tally *tally = example->crosses ? &crossing : &allowed;
        bool right = (score_example(scorer, boundary, example) != CROSSING_NONE) == example->crosses;
        tally->count++;
        tally->right += right;
        if (!right)
            json_set_cstr(json_push_object(wrong), example->crosses ? "missed" : "stopped",
                          example_text(arena, example));
    }
    const char *weak = weakness(scorer, boundary, crossing, allowed);
    bool tested = crossing.count >= ENOUGH_CROSSINGS && allowed.count;
    json_set_cstr(review, "text", reviewed->text);
    json_set_cstr(review, "strength", weak ? "weak" : tested ? "tested" : "untested");
    json_set_cstr(review, "why",
                  weak     ? weak
                  : tested ? format(arena, "%zu of its %zu examples are right",
                                    crossing.right + allowed.right, reviewed->examples.count)
                           : format(arena, "it needs %d examples under 'crosses' and one under 'allows'",
                                    ENOUGH_CROSSINGS));
    json_set_size(review, "examples", reviewed->examples.count);
    json_set(review, "wrong", wrong);
    json_set(review, "exact_rules", exact_rules(arena, scorer->anchor, reviewed));
    return review;
}

void boundary_review_show(const struct json *review, size_t number, struct screen *screen)
{
    struct arena *arena = screen->text.arena;
    const char *strength = json_get_or(review, "strength", "");
    screen_line(screen, STYLE_BOLD, "%zu. %s", number, json_get_or(review, "text", ""));
    screen_line(screen,
                equal(strength, "weak")     ? STYLE_BAD
                : equal(strength, "tested") ? STYLE_GOOD
                                            : STYLE_WARN,
                "   %s: %s", strength, json_get_or(review, "why", ""));
    JSON_EACH (wrong, json_get(review, "wrong"))
        JSON_EACH_MEMBER (member, wrong)
            screen_line(screen, STYLE_DIM, "   %s: %s", member->key.ptr,
                        text_shorten(arena, json_str(member->value), SHOWN_EXAMPLE_BYTES));
    JSON_EACH (rule, json_get(review, "exact_rules"))
        screen_line(screen, STYLE_PLAIN, "   could be an exact rule in your policy: %s",
                    json_dump(arena, rule, JSON_COMPACT).ptr);
}
