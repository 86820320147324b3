#include <math.h>

#include "proof/colour.h"
#include "proof/formula.h"
#include "unit.h"

/* A blue, a grey, both sides of the jump in mean hue, and a large difference. */
TEST(ciede2000_gives_the_known_differences)
{
    static const struct {
        struct lab first, second;
        double difference;
    } pairs[] = {
        { { 50, 2.6772, -79.7751 }, { 50, 0, -82.7485 }, 2.0425 },
        { { 50, 0, 0 }, { 50, -1, 2 }, 2.3669 },
        { { 50, 2.49, -0.001 }, { 50, -2.49, 0.0009 }, 7.1792 },
        { { 50, 2.49, -0.001 }, { 50, -2.49, 0.0011 }, 7.2195 },
        { { 50, 2.5, 0 }, { 73, 25, -18 }, 27.1492 },
    };
    for (size_t i = 0; i < ARRAY_SIZE(pairs); i++) {
        assert_true(fabs(delta_e_ciede2000(pairs[i].first, pairs[i].second) - pairs[i].difference) < 1e-4);
        assert_true(fabs(delta_e_ciede2000(pairs[i].second, pairs[i].first) - pairs[i].difference) < 1e-4);
    }
}

TEST(a_formula_follows_the_usual_precedence)
{
    struct formula formula;
    LIST_EACH (text, LIST("-x^2 + 17", "2^x**0 * 4", "20 - x - 9", "48 / x / 2", "sqrt(x*x + 55)",
                          "2^-1 * (13 + [x])")) {
        assert_true(formula_parse(arena, str_of(text), &formula, NULL));
        assert_true(formula_value(&formula, (double[]){ 3 }) == 8);
    }
    LIST_EACH (text, LIST("", "x +", "(x", "x y", "nope(x)", "[x", "."))
        assert_false(formula_parse(arena, str_of(text), &formula, NULL));
}

TEST(numbers_read_as_strtod_reads_them)
{
    uint64_t seed = 5;
    for (int i = 0; i < 100000; i++) {
        const char *text = random_text(arena, &seed, "01234567890123456789.-", 19);
        char *end = NULL;
        double expected = strtod(text, &end), value = 0;
        assert_int_equal(str_to_real(str_of(text), &value), *text && !*end);
        assert_true(*end || value == expected);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ciede2000_gives_the_known_differences),
        cmocka_unit_test(a_formula_follows_the_usual_precedence),
        cmocka_unit_test(numbers_read_as_strtod_reads_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
