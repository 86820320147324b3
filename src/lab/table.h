/* The lab's inputs as tables. */
#pragma once

#include "lab/trial.h"

#define TABLE_MAX_COLUMNS 8
#define TABLE_MAX_ROWS 4000000

/* The wanted columns, by their positions. Those whose names end in '$' are text, and are counted apart in
 * `text`. */
struct row {
    double at[TABLE_MAX_COLUMNS];
    const char *text[2];
};

struct table {
    VEC_FIELDS(struct row);
};

/* From CSV, or from JSON that is or holds an array of objects, or of numbers for one column. It has a row or
 * more. */
MUST_USE bool table_read(struct trial *trial, const char *role, const char *const *columns,
                         struct table *table, struct err *err);
