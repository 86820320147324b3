/*
 * Float arithmetic that gives the same bits at any vector width. Sums are kept in 16 fixed lanes, and
 * nothing calls the math library, whose results differ between systems.
 */
#pragma once

#include "anchor/model/model.h"

#define LANES 16

static inline float lanes_total(const float *lanes)
{
    float quarter[4];
    for (size_t i = 0; i < 4; i++)
        quarter[i] = (lanes[i] + lanes[i + 8]) + (lanes[i + 4] + lanes[i + 12]);
    return (quarter[0] + quarter[2]) + (quarter[1] + quarter[3]);
}

/* In these, `count` is a multiple of LANES. */
static inline float floats_dot(const float *a, const float *b, size_t count)
{
    float lanes[LANES] = { 0 };
    for (size_t i = 0; i < count; i += LANES)
#pragma GCC unroll 1
        for (size_t lane = 0; lane < LANES; lane++)
            lanes[lane] += a[i + lane] * b[i + lane];
    return lanes_total(lanes);
}

static inline float floats_sum(const float *values, size_t count)
{
    float lanes[LANES] = { 0 };
    for (size_t i = 0; i < count; i += LANES)
#pragma GCC unroll 1
        for (size_t lane = 0; lane < LANES; lane++)
            lanes[lane] += values[i + lane];
    return lanes_total(lanes);
}

/* The largest of the values, each times `sign`. */
static inline float floats_extreme(const float *values, size_t count, float sign)
{
    float lanes[LANES];
    for (size_t lane = 0; lane < LANES; lane++)
        lanes[lane] = sign * values[lane];
    for (size_t i = LANES; i < count; i += LANES)
#pragma GCC unroll 1
        for (size_t lane = 0; lane < LANES; lane++)
            lanes[lane] = MAX(lanes[lane], sign * values[i + lane]);
    for (size_t half = LANES / 2; half; half /= 2)
        for (size_t lane = 0; lane < half; lane++)
            lanes[lane] = MAX(lanes[lane], lanes[lane + half]);
    return lanes[0];
}

/* e^x for x <= 0, within 3e-6 of it. */
static inline float exp_negative(float x)
{
    const float round_off = 12582912.0F; /* adding 1.5 * 2^23 leaves the nearest integer in the low bits */
    float twos = MAX(x, -80.0F) * 1.44269504F, shifted = twos + round_off,
          rest = twos - (shifted - round_off), power;
    uint32_t bits;
    memcpy(&bits, &shifted, sizeof bits);
    bits = (bits + 127) << 23;
    memcpy(&power, &bits, sizeof power);
    return power * (1 + rest * (0.69314718F +
                                rest * (0.24022212F +
                                        rest * (0.05550327F + rest * (0.00967077F + rest * 0.00134004F)))));
}

static inline float sigmoid(float x)
{
    float small = exp_negative(-__builtin_fabsf(x));
    return (x >= 0 ? 1 : small) / (1 + small);
}

static inline float vector_dot(const struct vector *a, const struct vector *b)
{
    return floats_dot(a->at, b->at, MODEL_WIDTH);
}

static inline void vector_add(struct vector *sum, const struct vector *term, float weight)
{
    for (size_t i = 0; i < MODEL_WIDTH; i++)
        sum->at[i] += weight * term->at[i];
}

static inline void vector_normalise(struct vector *vector)
{
    float scale = 1 / __builtin_sqrtf(vector_dot(vector, vector) + 1e-20F);
    for (size_t i = 0; i < MODEL_WIDTH; i++)
        vector->at[i] *= scale;
}
