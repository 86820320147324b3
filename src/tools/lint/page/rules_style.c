/* Rules that need the cascade: contrast and text spacing. */
#include <math.h>

#include "base/text/unicode.h"
#include "base/text/utf8.h"
#include "proof/colour.h"
#include "tools/lint/page/audit.h"

#define MAX_STOPS 8
#define GLYPH_EMS 0.45 /* a narrow guess, for whether text wraps */
#define LINE_PIXELS 1280
#define MAX_SIBLINGS 16 /* looked at for one that may lie behind the text */
#define LARGE_PIXELS 24
#define LARGE_BOLD_PIXELS 18.66

/* With its channels multiplied by its alpha, as compositing wants. */
static struct rgba premultiplied(struct rgba colour)
{
    return (struct rgba){ .red = colour.red * colour.alpha,
                          .green = colour.green * colour.alpha,
                          .blue = colour.blue * colour.alpha,
                          .alpha = colour.alpha };
}

static struct rgba over(struct rgba top, struct rgba below, double opacity)
{
    double rest = 1 - top.alpha;
    return (struct rgba){ .red = (top.red + below.red * rest) * opacity,
                          .green = (top.green + below.green * rest) * opacity,
                          .blue = (top.blue + below.blue * rest) * opacity,
                          .alpha = (top.alpha + below.alpha * rest) * opacity };
}

static bool is_set(const struct computed *style, enum property property)
{
    return style->values[property] && !css_is(style, property, "none") && !css_is(style, property, "initial");
}

static bool is_out_of_flow(const struct computed *style)
{
    return css_is(style, CSS_POSITION, "absolute") || css_is(style, CSS_POSITION, "fixed");
}

static bool may_overlap(const struct audit *audit, const struct node *node)
{
    size_t seen = 0;
    CHILD_EACH (child, node) {
        if (++seen > MAX_SIBLINGS)
            break;
        if (child->tag != TAG_TEXT && is_visible(audit, child) &&
            css_is(style_at(audit, child), CSS_POSITION, "absolute"))
            return true;
    }
    return style_at(audit, node)->has_painted_layer;
}

/* A gradient's colour of this number, or its last. False for a picture. */
static bool gradient_stop(struct str image, size_t number, struct rgba *colour)
{
    size_t found = 0;
    struct rgba stop;
    if (str_contains(image, STR("url(")))
        return false;
    for (struct str rest = css_arguments(image), part; found <= number && css_next(&rest, ", \n", &part);)
        if (css_colour(part, &stop)) {
            *colour = stop;
            found++;
        }
    return found;
}

struct paint {
    struct rgba text, ground;
    bool has_gradient;
};

/* Lays the text over each ancestor's background in turn. False where only a browser can tell. */
static bool paint_text(const struct audit *audit, const struct node *node, size_t stop, struct paint *paint)
{
    const struct computed *style = style_at(audit, node);
    struct rgba colour = { .alpha = 1 };
    if (is_set(style, CSS_TEXT_SHADOW) || str_contains(css_value(style, CSS_COLOR_SCHEME), STR("dark")) ||
        (is_set(style, CSS_COLOR) && !css_colour(css_value(style, CSS_COLOR), &colour)))
        return false;
    *paint = (struct paint){ premultiplied(colour) };
    for (; node; node = node->parent) {
        style = style_at(audit, node);
        bool shows = paint->ground.alpha < 1;
        struct rgba ground = { 0 }, image = { 0 };
        double opacity = 1;
        if (is_set(style, CSS_FILTER) ||
            (is_set(style, CSS_OPACITY) && !css_length(css_value(style, CSS_OPACITY), 1, &opacity)))
            return false;
        if (shows &&
            (may_overlap(audit, node) || (is_set(style, CSS_BACKGROUND_COLOR) &&
                                          !css_colour(css_value(style, CSS_BACKGROUND_COLOR), &ground))))
            return false;
        if (shows && is_set(style, CSS_BACKGROUND_IMAGE)) {
            paint->has_gradient = true;
            if (!gradient_stop(css_value(style, CSS_BACKGROUND_IMAGE), stop, &image))
                return false;
        }
        ground = over(premultiplied(image), premultiplied(ground), 1);
        paint->text = over(paint->text, ground, opacity);
        paint->ground = over(paint->ground, ground, opacity);
        if (paint->ground.alpha < 1 && is_out_of_flow(style))
            return false;
    }
    return true;
}

static struct srgb on_canvas(struct rgba colour)
{
    colour = over(colour, (struct rgba){ .red = 255, .green = 255, .blue = 255, .alpha = 1 }, 1);
    return (struct srgb){ round(colour.red), round(colour.green), round(colour.blue) };
}

static bool is_disabled(const struct audit *audit, const struct node *node)
{
    const struct node *control = facts_of(audit, node)->labels;
    if (facts_of(audit, node)->disabled || attribute_is(node, "aria-disabled", "true") ||
        facts_of(audit, node)->names_disabled)
        return true;
    if (control && (facts_of(audit, control)->disabled || attribute_is(control, "aria-disabled", "true")))
        return true;
    return node->parent && is_disabled(audit, node->parent);
}

/* Symbols, and a lone letter that stands for a named icon, are not language. */
static bool shows_words(const struct node *node)
{
    size_t letters = 0;
    CHILD_EACH (child, node)
        for (struct str rest = child->text; rest.len && letters < 2;)
            letters += unicode_class(utf8_next(&rest)) == UNICODE_LETTER;
    return letters > (node_attribute(node, "aria-label") ? 1 : 0);
}

static bool is_large(const struct computed *style)
{
    double weight = 0;
    bool bold = str_starts(css_value(style, CSS_FONT_WEIGHT), STR("bold")) ||
                (css_length(css_value(style, CSS_FONT_WEIGHT), 0, &weight) && weight >= 700);
    return style->font_pixels <= 0 || style->font_pixels >= (bold ? LARGE_BOLD_PIXELS : LARGE_PIXELS);
}

static void check_contrast(const struct audit *audit, const struct node *node)
{
    static const char fix[] = "Darken the darker colour, or lighten the lighter.";
    struct paint paint = { .has_gradient = true };
    double best = 0;
    for (size_t stop = 0; stop < MAX_STOPS && paint.has_gradient; stop++) {
        if (audit->page->sheet.incomplete || !paint_text(audit, node, stop, &paint)) {
            audit_cannot_tell(
                audit, "afw4f7, 09o5cg: contrast over pictures, shadows and overlaps, or with unread style");
            return;
        }
        best = fmax(best, contrast_ratio(on_canvas(paint.text), on_canvas(paint.ground)));
    }
    bool large = is_large(style_at(audit, node));
    double least = large ? 3 : 4.5, enhanced = large ? 4.5 : 7, shown = floor(best * 100) / 100;
    if (paint.has_gradient && best >= least)
        audit_cannot_tell(audit, "afw4f7, 09o5cg: contrast over a gradient");
    if (best >= enhanced || best == 1 || is_disabled(audit, node))
        return;
    if (best < least)
        audit_fail(audit, ACT_RULE("afw4f7", "1.4.3", 2, "contrast", fix), node,
                   "the text of <%s> has a contrast of %.2f, below %g", node->name, shown, least);
    audit_fail(audit, ACT_RULE("09o5cg", "1.4.6", 3, "contrast_enhanced", fix), node,
               "the text of <%s> has a contrast of %.2f, below %g", node->name, shown, enhanced);
}

static bool wraps(const struct audit *audit, const struct node *node)
{
    double text = (double)text_collapse(audit->arena, node_text(audit->arena, node)).len * GLYPH_EMS *
                  style_at(audit, node)->font_pixels;
    double width = LINE_PIXELS;
    for (; node; node = node->parent) {
        const struct computed *style = style_at(audit, node);
        double limit = 0;
        if (css_length(css_value(style, CSS_MAX_WIDTH), LINE_PIXELS, &limit) ||
            css_length(css_value(style, CSS_WIDTH), LINE_PIXELS, &limit))
            width = fmin(width, limit);
    }
    return text > width;
}

static void check_spacing(const struct audit *audit, const struct node *node, enum property property,
                          double least_ems, const struct act_rule *rule)
{
    const struct computed *style = style_at(audit, node);
    const struct declaration *given = style->values[property];
    double number = 0, pixels = 0;
    struct str unit = { 0 };
    if (!given || !given->important || !given->in_attribute || style->font_pixels <= 0)
        return;
    if (css_number(given->value, &number, &unit) && !unit.len)
        pixels = number * style->font_pixels;
    else if (!css_length(given->value, style->font_pixels, &pixels) && !css_is(style, property, "normal") &&
             !css_is(style, property, "initial"))
        return;
    if (pixels + 1e-6 < least_ems * style->font_pixels && (property != CSS_LINE_HEIGHT || wraps(audit, node)))
        audit_fail(audit, rule, node, "%.*s is fixed below %g times the font size", STR_ARG(given->name),
                   least_ems);
}

void check_text_style(const struct audit *audit, const struct node *node)
{
    static const char fix[] = "Remove !important, so that readers can widen it.";
    if (node->space != SPACE_HTML || !is_visible(audit, node) || !has_own_text(node) ||
        node->tag == TAG_OPTION || tag_has(node->tag, TRAIT_UNREAD))
        return;
    check_spacing(audit, node, CSS_LETTER_SPACING, 0.12,
                  ACT_RULE("24afc2", "1.4.12", 2, "letter_spacing", fix));
    check_spacing(audit, node, CSS_WORD_SPACING, 0.16, ACT_RULE("9e45ec", "1.4.12", 2, "word_spacing", fix));
    check_spacing(audit, node, CSS_LINE_HEIGHT, 1.5, ACT_RULE("78fd32", "1.4.12", 2, "line_height", fix));
    if (audit->level > 1 && shows_words(node))
        check_contrast(audit, node);
}
