/* The lab's inputs as tables and grey images, and its plots. */
#pragma once

#include "lab/trial.h"

#define TABLE_MAX_COLUMNS 8

/* Rows of the wanted columns. A name that ends in '$' is a column of text. */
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

struct grey {
    size_t width, height;
    unsigned char *pixels;
};

MUST_USE bool grey_read(struct arena *arena, const struct input *input, struct grey *grey, struct err *err);
/* Makes it the trial's picture, if one is wanted. */
MUST_USE bool grey_draw(struct trial *trial, const struct grey *grey, struct err *err);
/* The same for a line through the points, scaled to fit. Without `xs` they are evenly spaced. */
void line_draw(struct trial *trial, const double *xs, const double *ys, size_t count);
