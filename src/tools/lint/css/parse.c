#include "base/buf.h"
#include "base/text/utf8.h"
#include "tools/lint/css/css.h"

#define SCREEN_WIDTH 1280
#define SCREEN_HEIGHT 800
#define CSS_NAME(id, name) STR_INIT(name),
#define SPACES " \t\r\n"

static const struct str property_names[] = { CSS_PROPERTIES(CSS_NAME) };

/* Comments become spaces, so that lines stay where they are. */
static struct str without_comments(struct arena *arena, struct str text)
{
    if (!str_contains(text, STR("/*")))
        return text;
    char *copy = str_dup(arena, text), quote = 0;
    for (size_t at = 0; at + 1 < text.len; at++) {
        if (copy[at] == '\\') {
            at++;
        } else if (quote) {
            quote = (char)(copy[at] == quote || copy[at] == '\n' ? 0 : quote);
        } else if (copy[at] == '"' || copy[at] == '\'') {
            quote = copy[at];
        } else if (copy[at] == '/' && copy[at + 1] == '*') {
            size_t end = at + 4 + MIN(str_find(str_from(text, at + 2), STR("*/")), text.len);
            for (; at < MIN(end, text.len); at++)
                copy[at] = copy[at] == '\n' ? '\n' : ' ';
            at--;
        }
    }
    return (struct str){ copy, text.len };
}

static void declare(struct arena *arena, struct declarations *all, struct declaration like,
                    enum property property, struct str value)
{
    like.property = property;
    like.value = value;
    VEC_PUSH(arena, all, like);
}

static void expand_background(struct arena *arena, struct declarations *all, struct declaration given)
{
    struct str rest = given.value, part, colour = STR("transparent"), image = STR("none");
    struct rgba unused;
    while (css_next(&rest, SPACES ",", &part)) {
        if (str_contains(part, STR("url(")) || str_contains(part, STR("gradient(")))
            image = part;
        else if (css_colour(part, &unused) || str_contains(part, STR("(")) ||
                 str_eq_nocase(part, STR("currentcolor")))
            colour = part;
    }
    declare(arena, all, given, CSS_BACKGROUND_COLOR, colour);
    declare(arena, all, given, CSS_BACKGROUND_IMAGE, image);
}

static void expand_font(struct arena *arena, struct declarations *all, struct declaration given)
{
    struct str rest = given.value, part, unit, weight = STR("normal");
    double number = 0;
    while (css_next(&rest, SPACES "/", &part)) {
        bool numeric = css_number(part, &number, &unit);
        if (numeric && unit.len) {
            declare(arena, all, given, CSS_FONT_SIZE, part);
            declare(arena, all, given, CSS_FONT_WEIGHT, weight);
            declare(arena, all, given, CSS_FONT_FAMILY, rest);
            return;
        }
        if (numeric || str_starts(part, STR("bold")))
            weight = part;
    }
}

struct declarations css_declarations(struct arena *arena, struct str body)
{
    struct declarations all = { 0 };
    body = without_comments(arena, body);
    for (struct str value, name; css_next(&body, ";", &value) && str_next(&value, ':', &name);) {
        size_t bang = str_contains(value, STR("!")) ? css_scan(value, "!") : value.len;
        struct declaration given = { .property = CSS_VARIABLE,
                                     .name = str_trim(name),
                                     .value = str_trim(str_slice(value, 0, bang)),
                                     .important = bang < value.len };
        if (str_starts(given.name, STR("--")))
            VEC_PUSH(arena, &all, given);
        else if (str_eq_nocase(given.name, STR("background")))
            expand_background(arena, &all, given);
        else if (str_eq_nocase(given.name, STR("font")))
            expand_font(arena, &all, given);
        for (size_t i = 0; i < CSS_COUNT; i++)
            if (given.name.len == property_names[i].len && given.value.len &&
                str_eq_nocase(given.name, property_names[i]))
                declare(arena, &all, given, (enum property)i, given.value);
    }
    return all;
}

static bool feature_holds(struct str feature)
{
    size_t split = css_scan(feature, ":<>");
    struct str name = str_trim(str_slice(feature, 0, split)), value = str_trim(str_from(feature, split + 1));
    double limit = 0, actual = str_ends(name, STR("height")) ? SCREEN_HEIGHT : SCREEN_WIDTH;
    str_skip(&value, STR("="));
    if (!(str_ends(name, STR("width")) || str_ends(name, STR("height"))) || !css_length(value, 16, &limit))
        return str_eq(value, STR("landscape")) || str_eq(value, STR("light")) ||
               str_eq(value, STR("no-preference")) || str_eq(value, STR("hover")) ||
               str_eq(value, STR("fine"));
    return str_starts(name, STR("max-")) || feature.ptr[split] == '<' ? actual <= limit : actual >= limit;
}

bool css_media_applies(struct str query)
{
    bool any = !str_trim(query).len;
    for (struct str one, word; css_next(&query, ",", &one);) {
        bool holds = true, negated = false;
        while (css_next(&one, SPACES, &word)) {
            negated = negated || str_eq_nocase(word, STR("not"));
            if (*word.ptr == '(')
                holds = holds && feature_holds(css_arguments(word));
            else if (str_eq_nocase(word, STR("print")) || str_eq_nocase(word, STR("speech")) ||
                     str_eq_nocase(word, STR("handheld")))
                holds = false;
        }
        any = any || holds != negated;
    }
    return any;
}

struct parser {
    struct stylesheet *sheet;
    const char *counted; /* lines are counted up to here */
    size_t line;
};

static size_t line_at(struct parser *parser, const char *at)
{
    for (; parser->counted < at; parser->counted++)
        parser->line += *parser->counted == '\n';
    return parser->line;
}

static void read_import(struct stylesheet *sheet, struct str rest, const struct css_rule *at)
{
    struct str target;
    if (!css_next(&rest, SPACES, &target))
        return;
    struct str url = css_unquote(str_starts(target, STR("url(")) ? css_arguments(target) : target);
    sheet->import(sheet->context, &(struct css_link){ .url = url,
                                                      .applies = at->applies && css_media_applies(rest),
                                                      .file = at->file,
                                                      .line = at->line });
}

static void read_rules(struct parser *parser, struct str text, struct css_rule around, int depth);

static void read_at_rule(struct parser *parser, struct str prelude, struct css_rule rule, int depth)
{
    struct stylesheet *sheet = parser->sheet;
    if (str_starts_nocase(prelude, STR("@media"))) {
        rule.media = str_from(prelude, sizeof "@media" - 1);
        rule.applies = rule.applies && css_media_applies(rule.media);
        sheet->has_width_query |= str_contains(rule.media, STR("width"));
        sheet->has_motion_query |= str_contains(rule.media, STR("prefers-reduced-motion"));
    } else if (str_starts(prelude, STR("@layer"))) {
        rule.layer = ++sheet->layers;
    } else if (str_starts(prelude, STR("@supports"))) {
        rule.applies = rule.applies && !str_starts(prelude, STR("@supports not"));
    } else {
        if (str_starts_nocase(prelude, STR("@font-face")))
            VEC_PUSH(sheet->arena, &sheet->font_faces, rule);
        return;
    }
    read_rules(parser, rule.body, rule, depth + 1);
}

static void read_rules(struct parser *parser, struct str text, struct css_rule around, int depth)
{
    struct stylesheet *sheet = parser->sheet;
    sheet->incomplete |= depth > CSS_MAX_DEPTH;
    while (depth <= CSS_MAX_DEPTH && (text = str_trim(text)).len) {
        size_t open = css_scan(text, *text.ptr == '@' ? "{;" : "{");
        struct css_rule rule = around;
        struct str prelude = rule.selectors = str_trim(str_slice(text, 0, open));
        bool has_block = open < text.len && text.ptr[open] == '{';
        rule.line = line_at(parser, text.ptr);
        text = str_from(text, open + 1);
        if (!has_block) {
            if (str_skip(&prelude, STR("@import")))
                read_import(sheet, prelude, &rule);
            continue;
        }
        rule.body = str_slice(text, 0, css_scan(text, "}"));
        text = str_from(text, rule.body.len + 1);
        if (str_starts(prelude, STR("@"))) {
            read_at_rule(parser, prelude, rule, depth);
        } else {
            bool nests = str_contains(rule.body, STR("{")) && css_scan(rule.body, "{") < rule.body.len;
            sheet->incomplete |= nests;
            VEC_PUSH(sheet->arena, &sheet->rules, rule);
        }
    }
}

void css_parse(struct stylesheet *sheet, struct str text, const char *file, size_t line, bool applies)
{
    text = without_comments(sheet->arena, utf8_skip_bom(text));
    struct parser parser = { sheet, text.ptr, line };
    read_rules(&parser, text, (struct css_rule){ .applies = applies, .file = file }, 0);
}
