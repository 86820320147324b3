/* One axis of a grid over the unit square or cube. */
#pragma once

#include <math.h>

#include "base/attr.h"

struct cell_range {
    size_t first, end;
};

static inline double cell_centre(size_t position, size_t side)
{
    return ((double)position + 0.5) / (double)side;
}

/* Holds every cell whose centre is within `reach` of `place`, and a few around them. */
static inline struct cell_range cells_near(double place, double reach, size_t side)
{
    double cells = (double)side;
    return (struct cell_range){ (size_t)fmin(fmax((place - reach) * cells - 1, 0), cells),
                                (size_t)fmin(fmax((place + reach) * cells + 2, 0), cells) };
}
