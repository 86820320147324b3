/*
 * The usual PNG: 8 bits a sample, in sRGB, without a palette or interlacing. libpng inflates a row at a time
 * with zlib; libdeflate, which takes the whole at once, is over twice as fast. The one user of libdeflate.
 */
#pragma once

#include "proof/image.h"

/* False for any other PNG and for a damaged one, both of which are left to libpng. */
bool plain_png_read(struct arena *arena, struct str bytes, struct raster *raster);
