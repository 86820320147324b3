/* Which declaration wins for each element and property. */
#pragma once

#include "tools/lint/css/css.h"

struct computed {
    const struct declaration
        *values[CSS_COUNT]; /* with variables filled in; NULL where nothing is declared */
    const struct variables *variables;
    double font_pixels;     /* 0 if it cannot be worked out */
    struct str generated;   /* the `content` of its ::before or ::after */
    bool has_painted_layer; /* one of those is positioned, and so may lie behind its text */
};

/* By node index; a text node shares its parent's. */
MUST_USE bool css_cascade(const struct stylesheet *sheet, const struct document *document,
                          const struct computed ***styles, struct err *err);

static inline struct str css_value(const struct computed *style, enum property property)
{
    return style->values[property] ? style->values[property]->value : STR("");
}

static inline bool css_is(const struct computed *style, enum property property, const char *keyword)
{
    return style->values[property] && str_eq_nocase(style->values[property]->value, str_of(keyword));
}
