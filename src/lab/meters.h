#pragma once

#include "lab/picture.h"

/* Measures the inputs with this role into `figures`, and draws the trial's picture. */
typedef bool meter(struct trial *trial, const char *role, struct json *figures, struct err *err);
meter histogram_meter, dither_meter, flicker_meter, audio_meter, splats_meter, clusters_meter,
    curvature_meter, trace_meter, uncertainty_meter, frame_budget_meter, calibration_meter;

/* Fills `count` samples from position `first`. */
typedef void sample_reader(const void *source, size_t first, size_t count, float *out);
/* The mean power at side / 2 + 1 frequencies, over Hann windows that start every `stride` samples. `side` is
 * a power of two. */
double *power_spectrum(struct arena *arena, sample_reader *read, const void *source, size_t windows,
                       size_t stride, size_t side);
/* The strongest frequency but the constant's. A window leaks that into the first two. */
size_t spectrum_peak(const double *power, size_t side);
