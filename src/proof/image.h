/* The one user of libpng: any PNG as 8-bit sRGB, where alpha is straight. */
#pragma once

#include "base/err.h"
#include "base/str.h"

#define IMAGE_MAX_PIXELS ((size_t)1 << 27)

struct image {
    size_t width, height;
    unsigned char *rgba; /* row by row */
};

/* Pixels in the channels that their file has: grey or RGB, and then perhaps alpha. */
struct raster {
    size_t width, height, channels;
    size_t stride; /* bytes from one row to the next */
    const unsigned char *samples;
};

/* A gAMA chunk is converted; an ICC profile is not applied. */
MUST_USE bool raster_from_png(struct arena *arena, struct str bytes, struct raster *raster, struct err *err);
MUST_USE bool image_to_png(struct arena *arena, const struct image *image, struct str *bytes,
                           struct err *err);
