/* Welch's spectrum. */
#pragma once

#include "base/arena.h"

/* Fills `count` samples from position `first`. */
typedef void sample_reader(const void *source, size_t first, size_t count, float *out);
/* The mean power at side / 2 + 1 frequencies, over Hann windows that start every `stride` samples. `side` is
 * a power of two. */
double *power_spectrum(struct arena *arena, sample_reader *read, const void *source, size_t windows,
                       size_t stride, size_t side);
/* The strongest frequency but the constant's. A window leaks that into the first two. */
size_t spectrum_peak(const double *power, size_t side);
