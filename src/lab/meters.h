#pragma once

#include "lab/picture.h"

/* Measures the inputs with this role into `figures`, and draws the trial's picture. */
typedef bool meter(struct trial *trial, const char *role, struct json *figures, struct err *err);
meter histogram_meter, dither_meter, flicker_meter, audio_meter, splats_meter, clusters_meter,
    curvature_meter, trace_meter, uncertainty_meter, frame_budget_meter, calibration_meter;
