/* The lab's grey images, and its plots. */
#pragma once

#include "lab/trial.h"

struct grey {
    size_t width, height;
    unsigned char *pixels;
};

MUST_USE bool grey_read(struct arena *arena, const struct input *input, struct grey *grey, struct err *err);
/* Makes it the trial's picture, if one is wanted. */
MUST_USE bool grey_draw(struct trial *trial, const struct grey *grey, struct err *err);
/* The same for a line through the points, scaled to fit. Without `xs` they are evenly spaced. */
void line_draw(struct trial *trial, const double *xs, const double *ys, size_t count);
