/* The one user of libpng: any PNG as 8-bit sRGB with straight alpha. */
#pragma once

#include "base/err.h"
#include "base/str.h"

#define IMAGE_MAX_PIXELS ((size_t)1 << 27)

struct image {
    size_t width, height;
    unsigned char *rgba; /* row by row */
};

/* A gAMA chunk is converted; an ICC profile is not applied. */
MUST_USE bool image_from_png(struct arena *arena, struct str bytes, struct image *image, struct err *err);
MUST_USE bool image_to_png(struct arena *arena, const struct image *image, struct str *bytes,
                           struct err *err);

static inline unsigned char *image_pixel(const struct image *image, size_t x, size_t y)
{
    return image->rgba + 4 * (y * image->width + x);
}
