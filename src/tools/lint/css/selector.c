#include "tools/lint/css/selector.h"

#include "base/buf.h"

#define ID_WEIGHT (1U << 20)
#define CLASS_WEIGHT (1U << 10)
#define MAX_COMPOUNDS 64

struct sibling_memo {
    const struct node *node;
    int64_t position;
};

static const char *take_name(struct arena *arena, struct str *rest)
{
    size_t end = 0;
    while (end < rest->len &&
           (is_alnum(rest->ptr[end]) || is_one_of(rest->ptr[end], "-_\\") || rest->ptr[end] & 0x80))
        end += rest->ptr[end] == '\\' ? 2 : 1;
    struct str name = str_slice(*rest, 0, end);
    *rest = str_from(*rest, end);
    return str_contains(name, STR("\\")) ? str_replace(arena, name, STR("\\"), STR(""))
                                         : str_dup(arena, name);
}

static struct selector_test attribute_test(struct arena *arena, struct str inside)
{
    inside = str_trim(inside);
    struct selector_test test = { TEST_ATTRIBUTE, str_lower(arena, str_of(take_name(arena, &inside))) };
    struct str value = { 0 };
    if (!(inside = str_trim(inside)).len)
        return test;
    test.comparison = *inside.ptr;
    inside = str_from(inside, test.comparison == '=' ? 1 : 2);
    css_next(&inside, " ", &value);
    test.value = css_unquote(value);
    test.any_case = str_eq_nocase(str_trim(inside), STR("i")) || equal(test.name, "type");
    return test;
}

static struct selector_test nth_test(struct arena *arena, const char *name, struct str formula)
{
    const char *text = str_replace(arena, formula, STR(" "), STR(""));
    text = equal(text, "odd") ? "2n+1" : equal(text, "even") ? "2n" : text;
    const char *n = strchr(text, 'n');
    struct selector_test test = { .kind = TEST_NTH,
                                  .name = name,
                                  .offset = (int32_t)strtol(n ? n + 1 : text, NULL, 10) };
    test.memo = ARENA_NEW(arena, struct sibling_memo);
    if (n)
        test.step = n > text && is_digit(n[-1]) ? (int32_t)strtol(text, NULL, 10) : *text == '-' ? -1 : 1;
    return test;
}

static struct selector_test pseudo_test(struct arena *arena, struct selector *selector, struct str *rest,
                                        int depth)
{
    str_skip(rest, STR(":"));
    const char *name = str_lower(arena, str_of(take_name(arena, rest)));
    struct str inside = { 0 }, part;
    if (str_starts(*rest, STR("("))) {
        inside = css_arguments(*rest);
        *rest = str_from(*rest, inside.len + 2);
    }
    if (!among(name, "is where not")) {
        selector->specificity += CLASS_WEIGHT;
        selector->generated |= among(name, "before after");
        if (starts_with(name, "first-") && !starts_with(name, "first-l"))
            return nth_test(arena, name, STR("1"));
        if (starts_with(name, "last-") || starts_with(name, "nth-"))
            return nth_test(arena, name, inside.len ? inside : STR("1"));
        return (struct selector_test){ TEST_STATE, name };
    }
    struct selector_test test = { equal(name, "not") ? TEST_NONE_OF : TEST_ANY_OF };
    uint32_t strongest = 0;
    while (css_next(&inside, ",", &part)) {
        struct selector *option = selector_parse(arena, part, depth + 1);
        if (!option)
            continue;
        strongest = MAX(strongest, option->specificity);
        option->next = test.options;
        test.options = option;
    }
    selector->specificity += equal(name, "where") ? 0 : strongest;
    return test;
}

static bool take_test(struct arena *arena, struct selector *selector, struct str *rest, int depth)
{
    struct selector_test test;
    if (str_skip(rest, STR("*")))
        return true;
    if (str_skip(rest, STR("#"))) {
        test = (struct selector_test){ TEST_ID, take_name(arena, rest) };
        selector->specificity += ID_WEIGHT;
    } else if (str_skip(rest, STR("."))) {
        test = (struct selector_test){ TEST_CLASS, take_name(arena, rest) };
        selector->specificity += CLASS_WEIGHT;
    } else if (str_skip(rest, STR("["))) {
        size_t end = css_scan(*rest, "]");
        test = attribute_test(arena, str_slice(*rest, 0, end));
        *rest = str_from(*rest, end + 1);
        selector->specificity += CLASS_WEIGHT;
    } else if (str_skip(rest, STR(":"))) {
        test = pseudo_test(arena, selector, rest, depth);
    } else {
        test = (struct selector_test){ TEST_TAG, str_lower(arena, str_of(take_name(arena, rest))) };
        selector->specificity++;
    }
    VEC_PUSH(arena, &selector->tests, test);
    return !test.name || *test.name;
}

struct selector *selector_parse(struct arena *arena, struct str text, int depth)
{
    struct selector *selector = ARENA_NEW(arena, struct selector);
    for (int compounds = 0; text.len;) {
        char combinator = 0;
        for (; text.len && (is_space(*text.ptr) || is_one_of(*text.ptr, ">+~")); text = str_from(text, 1))
            combinator = (char)(!is_space(*text.ptr) ? *text.ptr : combinator ? combinator : ' ');
        if (combinator) {
            const struct selector *left = selector;
            selector = ARENA_NEW(arena, struct selector);
            *selector =
                (struct selector){ .combinator = combinator, .left = left, .specificity = left->specificity };
            compounds++;
        }
        if (depth > CSS_MAX_DEPTH || compounds > MAX_COMPOUNDS || !take_test(arena, selector, &text, depth))
            return NULL;
    }
    return selector;
}

static bool has_word(const char *words, struct str wanted)
{
    struct str rest = str_of(words), word;
    while (str_next_word(&rest, &word))
        if (str_eq(word, wanted))
            return true;
    return false;
}

static bool attribute_matches(const struct selector_test *test, const char *text)
{
    if (!text)
        return false;
    struct str value = str_of(text);
    switch (test->comparison) {
    case 0:
        return true;
    case '~':
        return has_word(text, test->value);
    case '^':
    case '|':
        return str_starts(value, test->value);
    case '$':
        return str_ends(value, test->value);
    case '*':
        return str_contains(value, test->value);
    default:
        return test->any_case ? str_eq_nocase(value, test->value) : str_eq(value, test->value);
    }
}

static bool nth_matches(const struct selector_test *test, const struct node *node, int64_t *steps)
{
    bool from_end = strstr(test->name, "last"), of_type = ends_with(test->name, "type");
    int64_t position = 0;
    for (const struct node *at = node; at && (test->step > 0 || position <= test->offset);
         at = from_end ? at->next : at->previous) {
        if (at == test->memo->node && (!of_type || equal(at->name, node->name))) {
            position += test->memo->position;
            break;
        }
        position += of_type ? equal(at->name, node->name) : at->tag != TAG_TEXT;
        --*steps;
    }
    if (test->step > 0)
        *test->memo = (struct sibling_memo){ node, position };
    int64_t past = position - test->offset;
    return test->step ? past % test->step == 0 && past / test->step >= 0 : !past;
}

static bool state_matches(const char *state, const struct node *node)
{
    if (equal(state, "root"))
        return !node->parent;
    if (equal(state, "empty"))
        return !node->first_child;
    if (equal(state, "link") || equal(state, "any-link"))
        return node->tag == TAG_A && node_attribute(node, "href");
    if (equal(state, "checked") || equal(state, "disabled"))
        return node_attribute(node, state);
    return equal(state, "before") || equal(state, "after") || equal(state, "defined");
}

static bool test_matches(const struct selector_test *test, const struct node *node, int64_t *steps)
{
    switch (test->kind) {
    case TEST_TAG:
        return equal(test->name, node->name);
    case TEST_ID:
        return equal(test->name, node_attribute(node, "id"));
    case TEST_CLASS: {
        const char *classes = node_attribute(node, "class");
        return classes && strstr(classes, test->name) && has_word(classes, str_of(test->name));
    }
    case TEST_ATTRIBUTE:
        return attribute_matches(test, node_attribute(node, test->name));
    case TEST_NTH:
        return nth_matches(test, node, steps);
    case TEST_STATE:
        return state_matches(test->name, node);
    default:
        for (const struct selector *option = test->options; option; option = option->next)
            if (selector_matches(option, node, steps))
                return test->kind == TEST_ANY_OF;
        return test->kind == TEST_NONE_OF;
    }
}

/* HOPELESS: no ancestor further up can match either, which keeps matching from going exponential. */
enum outcome { MATCHED, UNMATCHED, HOPELESS };

static enum outcome match(const struct selector *selector, const struct node *node, int64_t *steps)
{
    if (--*steps < 0)
        return HOPELESS;
    VEC_EACH (test, &selector->tests)
        if (!test_matches(test, node, steps))
            return UNMATCHED;
    if (!selector->left)
        return MATCHED;
    bool upward = is_one_of(selector->combinator, " >"), adjacent = is_one_of(selector->combinator, ">+");
    while ((node = upward ? node->parent : node->previous)) {
        if (node->tag == TAG_TEXT)
            continue;
        enum outcome outcome = match(selector->left, node, steps);
        if (outcome != UNMATCHED || adjacent)
            return outcome;
    }
    return upward ? HOPELESS : UNMATCHED;
}

bool selector_matches(const struct selector *selector, const struct node *node, int64_t *steps)
{
    return match(selector, node, steps) == MATCHED;
}
