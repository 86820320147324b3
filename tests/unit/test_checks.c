#include "base/system/file.h"
#include "checks/output.h"
#include "tools/ci/token.h"
#include "unit.h"

static struct strings sample_names(struct arena *arena)
{
    struct strings names = { 0 };
    assert_true(folder_list(arena, SAMPLES, &names, NULL) && names.count);
    return names;
}

static struct str sample(struct arena *arena, const char *name)
{
    struct str text = { 0 };
    assert_true(file_read(arena, format(arena, "%s/%s", SAMPLES, name), MIB, &text, NULL));
    return text;
}

static enum output_outcome outcome_named_in(const char *name)
{
    if (strstr(name, "-failed"))
        return OUTPUT_FAILED;
    return strstr(name, "-passed") ? OUTPUT_PASSED : OUTPUT_NONE_RAN;
}

static void assert_outcome(struct arena *arena, const char *name, struct str text, enum output_outcome wanted)
{
    assert_string_equal(format(arena, "%s: %s", name, output_outcome_name(output_read(arena, text).outcome)),
                        format(arena, "%s: %s", name, output_outcome_name(wanted)));
}

TEST(each_sample_has_the_outcome_in_its_name_under_any_task_runner)
{
    LIST_EACH (name, sample_names(arena).items) {
        LIST_EACH (label, LIST("", "[test:unit] ", "@shop/web:test: ", "packages/web test: ", "#8 0.41 ",
                               "web-1  | ")) {
            struct buf text = { arena };
            for (struct str rest = sample(arena, name), line; str_next_line(&rest, &line);)
                buf_printf(&text, "%s%.*s\r\n", label, STR_ARG(line));
            assert_outcome(arena, format(arena, "%s%s", label, name), buf_str(&text), outcome_named_in(name));
        }
    }
}

TEST(no_pass_hides_another_commands_failure)
{
    struct strings names = sample_names(arena);
    LIST_EACH (failing, names.items) {
        LIST_EACH (passing, strstr(failing, "-failed") ? names.items : NULL) {
            if (strstr(passing, "-failed"))
                continue;
            AUTO(arena_release) struct arena scratch = { 0 };
            const char *bad = sample(&scratch, failing).ptr, *good = sample(&scratch, passing).ptr;
            const char *both = format(&scratch, "%s, %s", failing, passing);
            assert_outcome(&scratch, both, str_of(format(&scratch, "%s%s", bad, good)), OUTPUT_FAILED);
            assert_outcome(&scratch, both, str_of(format(&scratch, "%s%s", good, bad)), OUTPUT_FAILED);
        }
    }
}

TEST(the_tail_of_a_failure_never_passes)
{
    LIST_EACH (name, sample_names(arena).items) {
        for (struct str rest = sample(arena, name), line;
             strstr(name, "-failed") && str_next_line(&rest, &line);) {
            AUTO(arena_release) struct arena scratch = { 0 };
            if (output_read(&scratch, rest).outcome == OUTPUT_PASSED)
                fail_msg("%s passes after: %.*s", name, STR_ARG(line));
        }
    }
}

TEST(each_kind_has_its_own_outcome)
{
    const char *text = format(arena, "%s%s%s", sample(arena, "ruff-passed.txt").ptr,
                              sample(arena, "mypy-failed.txt").ptr, sample(arena, "pytest-none.txt").ptr);
    struct output_report report = output_read(arena, str_of(text));
    assert_int_equal(report.by_kind[OUTPUT_OF_LINT], OUTPUT_PASSED);
    assert_int_equal(report.by_kind[OUTPUT_OF_TYPE], OUTPUT_FAILED);
    assert_int_equal(report.by_kind[OUTPUT_OF_TEST], OUTPUT_NONE_RAN);
    assert_int_equal(report.by_kind[OUTPUT_OF_COMPILE], OUTPUT_UNKNOWN);
}

TEST(shuffled_lines_are_read_within_bounds)
{
    VEC(struct str) pool = { 0 };
    LIST_EACH (name, sample_names(arena).items)
        for (struct str rest = sample(arena, name), line; str_next_line(&rest, &line);)
            VEC_PUSH(arena, &pool, line);
    uint64_t seed = 24;
    for (int round = 0; round < 1000 && pool.count; round++) {
        AUTO(arena_release) struct arena scratch = { 0 };
        struct str lines[12];
        size_t count = random_below(&seed, ARRAY_SIZE(lines));
        for (size_t i = 0; i < count; i++)
            lines[i] = pool.items[random_below(&seed, pool.count)];
        struct output_report report = output_read_lines(&scratch, lines, count);
        VEC_EACH (failure, &report.failures)
            assert_in_range(failure->output_line, 1, count);
        assert_true(!report.failures.count || report.outcome == OUTPUT_FAILED);
    }
}

TEST(only_githubs_own_hosts_get_gh_token)
{
    LIST_EACH (host, LIST("api.github.com", "github.com", "api.acme.ghe.com"))
        assert_string_equal(token_variables(host)[0], "GH_TOKEN");
    LIST_EACH (host, LIST("github.corp.example", "api.github.com.example", "notghe.com", "notgithub.com"))
        assert_string_equal(token_variables(host)[0], "GH_ENTERPRISE_TOKEN");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_sample_has_the_outcome_in_its_name_under_any_task_runner),
        cmocka_unit_test(no_pass_hides_another_commands_failure),
        cmocka_unit_test(the_tail_of_a_failure_never_passes),
        cmocka_unit_test(each_kind_has_its_own_outcome),
        cmocka_unit_test(shuffled_lines_are_read_within_bounds),
        cmocka_unit_test(only_githubs_own_hosts_get_gh_token),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
