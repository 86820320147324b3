/* Lines of output with their prefixes. Breaks, spaces and opening marks wait until text follows them. */
#pragma once

#include "base/buf.h"

struct writer {
    struct buf out;
    bool plain;
    bool one_line; /* in a heading or a link, where a break is a space */
    bool in_cell;  /* where a break is <br> and a bar is escaped */
    bool verbatim; /* in a code span */

    struct buf prefix;  /* of each line: indentation and "> " */
    struct buf markers; /* the prefix of the next line, if it starts list items */
    struct buf opening; /* such as "## " or "**" */
    size_t last_prefix_len;
    int breaks; /* 1: a new line; 2: an empty one too */
    bool space, hard_break, mid_line;
    bool seam; /* one inline element has ended and another begun, with no text between */
};

struct writer writer_new(struct arena *arena, bool plain);
void writer_break(struct writer *writer, int breaks);
/* Text of the page: white space is collapsed and markup escaped. */
void writer_text(struct writer *writer, struct str text);
/* Our own markup, or a line of code. */
void writer_raw(struct writer *writer, struct str text);

/* Returns what writer_close needs. Nothing is written for a pair that encloses no text. */
size_t writer_open(struct writer *writer, const char *mark);
void writer_close(struct writer *writer, size_t opened, const char *mark);

/* Starts a list item or a quotation, and returns what writer_outdent needs. */
size_t writer_indent(struct writer *writer, const char *first_line, const char *other_lines);
void writer_outdent(struct writer *writer, size_t indented);
