/* The one user of libpng: any PNG as 8-bit sRGB with straight alpha. */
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
MUST_USE bool image_from_png(struct arena *arena, struct str bytes, struct image *image, struct err *err);
/* The same pixels, sooner, for a caller that takes any form. */
MUST_USE bool raster_from_png(struct arena *arena, struct str bytes, struct raster *raster, struct err *err);
MUST_USE bool image_to_png(struct arena *arena, const struct image *image, struct str *bytes,
                           struct err *err);

static inline unsigned char *image_pixel(const struct image *image, size_t x, size_t y)
{
    return image->rgba + 4 * (y * image->width + x);
}
