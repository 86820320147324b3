/* `test` and [[ ]], as far as their words and the disk decide them. */
#include "shell/invocation/invocation.h"

#define MAX_TEST_WORDS 64

static unsigned kinds_that_pass(const char *test)
{
    if (equal(test, "-e"))
        return IS_FILE | IS_FOLDER;
    return equal(test, "-d") ? IS_FOLDER : IS_FILE;
}

/* A program that has no model may have made a file, but is taken to remove none. */
static enum truth test_file(struct machine *machine, const char *test, const struct value *operand)
{
    const char *path = operand->globs ? NULL : target_path(machine, operand);
    if (!*operand->text)
        return NO;
    if (!path || machine->disk.has_unseen_removals)
        return MAYBE;
    struct sight sight = disk_look(machine, path);
    unsigned passing = kinds_that_pass(test);
    if (equal(test, "-f") && starts_with(*sight.paths.items, "/dev/"))
        return MAYBE;
    if (!(sight.kinds & ~passing))
        return YES;
    return (sight.kinds & passing) || machine->disk.has_unseen_files ? MAYBE : NO;
}

static enum truth compare_numbers(const char *left, const char *test, const char *right)
{
    int64_t a = 0, b = 0;
    if (!str_to_int(str_of(left), &a) || !str_to_int(str_of(right), &b))
        return MAYBE;
    if (a == b)
        return truth_of(among(test, "-eq -le -ge"));
    return truth_of(among(test, a < b ? "-ne -lt -le" : "-ne -gt -ge"));
}

static enum truth test_simple(struct machine *machine, struct values words, bool is_double)
{
    const char *first = values_text_at(words, 0), *second = values_text_at(words, 1);
    if (equal(first, "!") && words.count > 1 && words.count <= 4)
        return truth_not(test_simple(machine, values_from(words, 1), is_double));
    VEC_EACH (word, &words)
        if (word->unknown || word->may_vanish || (word->globs && !is_double))
            return MAYBE;
    if (words.count <= 1)
        return truth_of(first && *first);
    if (words.count == 2 && among(first, "-e -f -d"))
        return test_file(machine, first, &words.items[1]);
    if (words.count == 2 && among(first, "-n -z"))
        return truth_of(!*second == equal(first, "-z"));
    if (words.count != 3)
        return MAYBE;
    const struct value *right = &words.items[2];
    if (among(second, "-eq -ne -lt -le -gt -ge"))
        return compare_numbers(first, second, right->text);
    if (!among(second, "= == !="))
        return MAYBE;
    bool same = right->globs ? pattern_fits(right->pattern, first) : equal(first, right->text);
    return truth_of(same == (*second == '='));
}

/* The parser hands over && and || as two words each. `decisive` is the result that settles the whole. */
static bool test_joined(struct machine *machine, struct values words, bool is_double, enum truth decisive,
                        enum truth *truth)
{
    static const char *const signs[][2] = { { "-a", "&" }, { "-o", "|" } };
    for (size_t at = 1; at + 1 < words.count && words.count > 3; at++) {
        if (!equal(words.items[at].text, signs[decisive == YES][is_double]))
            continue;
        enum truth left = condition_test(machine, (struct values){ words.items, at }, is_double);
        enum truth right = condition_test(machine, values_from(words, at + 1 + is_double), is_double);
        *truth = left == decisive || right == truth_not(decisive) ? left : right;
        return true;
    }
    return false;
}

enum truth condition_test(struct machine *machine, struct values words, bool is_double)
{
    enum truth truth = MAYBE;
    machine->is_question = true;
    machine->failures.risks++;
    if (words.count > MAX_TEST_WORDS)
        return MAYBE;
    VEC_EACH (word, &words)
        if (equal(word->text, "("))
            return MAYBE;
    if (test_joined(machine, words, is_double, YES, &truth) ||
        test_joined(machine, words, is_double, NO, &truth))
        return truth;
    return test_simple(machine, words, is_double);
}
