/* Arithmetic over named values: + - * / ^ (or **), brackets, pi, and functions such as sqrt and sin. */
#pragma once

#include "base/err.h"
#include "base/str.h"

#define FORMULA_MAX_BYTES 4096
#define FORMULA_MAX_DEPTH 64

struct formula {
    struct strings names; /* in order of first use; one with spaces is written as [flow rate] */
    VEC(struct formula_step) steps;
};

MUST_USE bool formula_parse(struct arena *arena, struct str text, struct formula *formula, struct err *err);
/* `values` go with `names`. The result may be infinite or NaN. */
double formula_value(const struct formula *formula, const double *values);
