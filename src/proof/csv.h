/*
 * Tables as people and spreadsheets save them: any of , ; tab | as the separator, a byte-order mark, any line
 * ending, quotes, padding, empty rows, and a title above the header. What could be read two ways is an error.
 */
#pragma once

#include "base/buf.h"
#include "base/err.h"

#define CSV_MAX_COLUMNS 16384

struct csv {
    struct arena *arena;
    const char *name; /* errors begin "NAME:LINE:" */
    char separator;
    char decimal; /* '.' or ','; 0 until the file, or the caller after csv_open, settles it */
    struct strings header;
    VEC(struct str) cells; /* of the current row: trimmed, and at least as many as the header has */
    size_t line;           /* where that row starts */

    struct str rest;
    size_t next_line;
    struct buf number;
};

/* The header is the first row that has every name in `wanted`, whatever their case. */
MUST_USE bool csv_open(struct arena *arena, const char *name, struct str text, const char *const *wanted,
                       struct csv *csv, struct err *err);
/* A column's position. An exact name wins over one in another case. -1 if it is absent or ambiguous. */
int csv_column(const struct csv *csv, const char *name);

/* Moves to the next row with any content. *found is false at the end. */
MUST_USE bool csv_next(struct csv *csv, bool *found, struct err *err);
/* A cell of the current row as a number. *plain, if wanted, spells it as C does, until the next call. */
MUST_USE bool csv_number(struct csv *csv, size_t column, double *value, struct str *plain, struct err *err);
