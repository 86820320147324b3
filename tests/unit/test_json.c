#include "formats/json.h"
#include "formats/yaml.h"

#include "unit.h"

static const char *rewritten(struct arena *arena, const char *text, enum json_form form)
{
    struct json *value = NULL;
    struct err err;
    return json_parse(arena, str_of(text), &value, &err) ? json_dump(arena, value, form).ptr
                                                         : format(arena, "%s", err.message);
}

TEST(numbers_follow_each_canonical_form)
{
    const char *numbers = "[1.0, -0.0, 1e21, 1e20, 1e-7, 0.000001, 0.00001, 1e16, 9007199254740993, 5e-324]";
    assert_string_equal(
        rewritten(arena, numbers, JSON_CANONICAL),
        "[1,0,1e+21,100000000000000000000,1e-7,0.000001,0.00001,10000000000000000,9007199254740992,5e-324]");
    assert_string_equal(rewritten(arena, numbers, JSON_CANONICAL_PYTHON),
                        "[1.0,-0.0,1e+21,1e+20,1e-07,1e-06,1e-05,1e+16,9007199254740993,5e-324]");
}

TEST(keys_sort_by_utf16_or_by_code_point)
{
    const char *object = "{\"\\uffff\":1,\"\\ud83d\\ude00\":2,\"b\":3,\"\":4}";
    assert_string_equal(rewritten(arena, object, JSON_CANONICAL),
                        "{\"\":4,\"b\":3,\"\xf0\x9f\x98\x80\":2,\"\xef\xbf\xbf\":1}");
    assert_string_equal(rewritten(arena, object, JSON_CANONICAL_PYTHON),
                        "{\"\":4,\"b\":3,\"\\uffff\":1,\"\\ud83d\\ude00\":2}");
}

TEST(half_a_surrogate_pair_is_read)
{
    assert_string_equal(rewritten(arena, "\"\\\\ud83d \\ud83d\"", JSON_CANONICAL), "\"\\\\ud83d \\ud83d\"");
    assert_string_equal(rewritten(arena, "\"\\udc00\"", JSON_COMPACT), "\"\xef\xbf\xbd\"");
}

TEST(duplicates_and_depth_are_refused)
{
    assert_non_null(
        strstr(rewritten(arena, "{\"a\":1,\"b\":{\"c\":1,\"c\":2}}", JSON_COMPACT), "duplicate key \"c\""));
    struct buf deep = { arena };
    buf_repeat(&deep, '[', JSON_MAX_DEPTH + 1);
    buf_repeat(&deep, ']', JSON_MAX_DEPTH + 1);
    assert_non_null(strstr(rewritten(arena, buf_cstr(&deep), JSON_COMPACT), "nested"));
}

static const char *from_yaml(struct arena *arena, const char *text)
{
    struct json *value = NULL;
    struct err err;
    return yaml_parse(arena, "f.yml", str_of(text), &value, &err) ? json_dump(arena, value, JSON_COMPACT).ptr
                                                                  : format(arena, "%s", err.message);
}

TEST(yaml_is_typed_merged_and_located)
{
    assert_string_equal(
        from_yaml(arena, "\xef\xbb\xbf"
                         "a: &x {n: 1, d: 2027-01-02}\r\nb: {<<: *x, n: '1', e: }\r\n"),
        "{\"a\":{\"n\":1,\"d\":\"2027-01-02\"},\"b\":{\"n\":\"1\",\"e\":null,\"d\":\"2027-01-02\"}}");
    assert_string_equal(from_yaml(arena, "a: 1\nb: 2\na: 3\n"), "f.yml:3: the key 'a' appears twice");
    assert_non_null(strstr(from_yaml(arena, "a:\n\t- 1\n"), "not tabs"));
}

TEST(yaml_aliases_cannot_multiply_without_end)
{
    struct buf text = { arena };
    buf_puts(&text, "a0: &a0 [x]\n");
    for (int i = 1; i < 40; i++)
        buf_printf(&text, "a%d: &a%d [*a%d, *a%d]\n", i, i, i - 1, i - 1);
    assert_non_null(strstr(from_yaml(arena, buf_cstr(&text)), "more than"));

    text.len = 0;
    buf_puts(&text, "a0: &a0 x\n");
    for (int level = 1; level < YAML_MAX_DEPTH; level++) {
        assert_null(strstr(from_yaml(arena, buf_cstr(&text)), "more than"));
        buf_printf(&text, "a%d: &a%d [*a%d]\n", level, level, level - 1);
    }
    assert_non_null(strstr(from_yaml(arena, buf_cstr(&text)), "more than 64 levels"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_follow_each_canonical_form),
        cmocka_unit_test(keys_sort_by_utf16_or_by_code_point),
        cmocka_unit_test(half_a_surrogate_pair_is_read),
        cmocka_unit_test(duplicates_and_depth_are_refused),
        cmocka_unit_test(yaml_is_typed_merged_and_located),
        cmocka_unit_test(yaml_aliases_cannot_multiply_without_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
