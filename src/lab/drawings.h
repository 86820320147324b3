/* The kernels of `telos lab render` that draw from a description in JSON. */
#pragma once

#include "lab/trial.h"

MUST_USE bool render_harmonograph(struct trial *trial, const struct json *description, struct err *err);
MUST_USE bool render_lights(struct trial *trial, const struct json *description, struct err *err);
