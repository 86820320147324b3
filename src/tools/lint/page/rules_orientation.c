/* A page locks its orientation by turning one of its outermost elements back. */
#include <math.h>

#include "tools/lint/css/selector.h"
#include "tools/lint/page/audit.h"

#define OUTER_LEVELS 3
#define MAX_SIBLINGS 16

struct turn {
    const struct selector *selector;
    double degrees;
    bool in_portrait, in_landscape;
};

struct turns {
    VEC_FIELDS(struct turn);
    int64_t steps;
};

static double degrees_of(struct str angle)
{
    double number = 0;
    struct str unit = { 0 };
    css_number(angle, &number, &unit);
    return number * (str_eq(unit, STR("turn"))   ? 360
                     : str_eq(unit, STR("rad"))  ? 180 / M_PI
                     : str_eq(unit, STR("grad")) ? 0.9
                                                 : 1);
}

/* About the axis that points at the viewer. */
static double rotation_of(const struct declaration *declaration)
{
    double degrees = 0;
    for (struct str rest = declaration->value, step; css_next(&rest, " ", &step);) {
        struct str inside = css_arguments(step), first = { 0 }, last = { 0 };
        if (str_starts(step, STR("matrix")) && css_next(&inside, ",", &first) &&
            css_next(&inside, ",", &last)) {
            degrees += atan2(degrees_of(last), degrees_of(first)) * 180 / M_PI;
        } else if (str_starts(step, STR("rotate(")) || str_starts_nocase(step, STR("rotatez(")) ||
                   str_starts(step, STR("rotate3d("))) {
            while (css_next(&inside, ",", &first))
                last = first;
            degrees += degrees_of(last);
        } else if (declaration->property == CSS_ROTATE) {
            degrees = degrees_of(step);
        }
    }
    return degrees;
}

/* False unless the rule sets a rotation. */
static bool rotation_in(struct arena *arena, const struct css_rule *rule, double *degrees)
{
    bool found = false;
    if (!str_contains(rule->body, STR("rotate")) && !str_contains(rule->body, STR("matrix")))
        return false;
    struct declarations declarations = css_declarations(arena, rule->body);
    VEC_EACH (declaration, &declarations)
        if (declaration->property == CSS_TRANSFORM || declaration->property == CSS_ROTATE) {
            *degrees = rotation_of(declaration);
            found = true;
        }
    return found;
}

static void add_turns(struct arena *arena, const struct css_rule *rule, struct turns *turns)
{
    struct turn turn = { .in_portrait = !str_contains(rule->media, STR("landscape")),
                         .in_landscape = !str_contains(rule->media, STR("portrait")) };
    if (!rotation_in(arena, rule, &turn.degrees))
        return;
    for (struct str rest = rule->selectors, text; css_next(&rest, ",", &text);) {
        turn.selector = selector_parse(arena, text, 0);
        if (turn.selector && !turn.selector->generated)
            VEC_PUSH(arena, turns, turn);
    }
}

static void check_turned(const struct audit *audit, struct turns *turns, const struct node *node, int levels)
{
    double portrait = 0, landscape = 0;
    if (node->tag == TAG_TEXT || !is_visible(audit, node) || turns->steps < 0)
        return;
    VEC_EACH (turn, turns)
        if (selector_matches(turn->selector, node, &turns->steps)) {
            portrait = turn->in_portrait ? turn->degrees : portrait;
            landscape = turn->in_landscape ? turn->degrees : landscape;
        }
    if (fabs(fmod(fabs(portrait - landscape), 180) - 90) < 0.1)
        audit_fail(audit,
                   ACT_RULE("b33eff", "1.3.4", 2, "orientation_lock",
                            "Let the page follow the device's orientation."),
                   node, "<%s> is turned back when the device is turned", node->name);
    size_t seen = 0;
    CHILD_EACH (child, node)
        if (levels && ++seen <= MAX_SIBLINGS)
            check_turned(audit, turns, child, levels - 1);
}

void check_orientation(const struct audit *audit)
{
    struct turns turns = { .steps = CSS_MAX_STEPS };
    bool asks = false;
    VEC_EACH (rule, &audit->page->sheet.rules)
        asks =
            asks || str_contains(rule->media, STR("portrait")) || str_contains(rule->media, STR("landscape"));
    if (!asks)
        return;
    VEC_EACH (rule, &audit->page->sheet.rules)
        add_turns(audit->arena, rule, &turns);
    check_turned(audit, &turns, audit->page->document.root, OUTER_LEVELS);
}
