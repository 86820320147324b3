/* As much of Markdown as specs need: lines with their heading level or list marker, and escaping. */
#pragma once

#include "base/buf.h"

/* Start one as `{ arena, utf8_skip_bom(text) }`. */
struct markdown {
    struct arena *arena;
    struct str rest;
    size_t number; /* of the last line, from 1 */
    struct str fence;
    bool in_comment;
};

struct markdown_line {
    struct str raw;
    struct str text; /* trimmed, without marker and comments; empty in a code fence */
    size_t indent;
    int heading; /* its level, or 0 */
    bool bullet, numbered;
};

bool markdown_next(struct markdown *markdown, struct markdown_line *line);

/* If text starts with "LABEL:", in any case and perhaps in bold, *value is what follows. */
bool markdown_label(struct str text, const char *label, struct str *value);
bool markdown_mentions(struct arena *arena, struct str text, const char *lowercase);

/* Text that stays text on one line of a page, also in a table's cell. */
const char *markdown_escape(struct arena *arena, const char *text);
/* The same as a code span, for a list. */
const char *markdown_code(struct arena *arena, const char *text);

/* Adds a fenced block that `code` cannot close, without a newline after it. */
void markdown_add_fenced(struct buf *out, const char *language, struct str code);
