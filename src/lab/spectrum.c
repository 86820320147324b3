#include "lab/spectrum.h"

#include <math.h>

#include "base/os/cpu.h"
#include "lab/exact.h"

#define LANES 8 /* windows transformed side by side; as many again ride in the imaginary part */

struct point {
    float real[LANES], imaginary[LANES];
};

/* Decimation in frequency, which leaves the frequencies in bit-reversed order. Depth first, to stay in the
 * cache. */
static inline void butterflies(struct point *restrict low, struct point *restrict high, size_t half,
                               const float *turns)
{
    for (size_t k = 0; k < half; k++) {
        float cosine = turns[2 * (half + k)], sine = turns[2 * (half + k) + 1];
#pragma GCC unroll 1
        for (size_t lane = 0; lane < LANES; lane++) {
            float real = low[k].real[lane] - high[k].real[lane],
                  imaginary = low[k].imaginary[lane] - high[k].imaginary[lane];
            low[k].real[lane] += high[k].real[lane];
            low[k].imaginary[lane] += high[k].imaginary[lane];
            high[k].real[lane] = real * cosine + imaginary * sine;
            high[k].imaginary[lane] = imaginary * cosine - real * sine;
        }
    }
}

static inline void transform(struct point *points, size_t side, const float *turns)
{
    for (size_t start = 0; start < side; start += 2)
        for (size_t span = start ? start & -start : side; span > 1; span /= 2)
            butterflies(points + start, points + start + span / 2, span / 2, turns);
}

FOR_AVX2 static void transform_avx2(struct point *points, size_t side, const float *turns)
{
    transform(points, side, turns);
}

double *power_spectrum(struct arena *arena, sample_reader *read, const void *source, size_t windows,
                       size_t stride, size_t side)
{
    struct point *points = ARENA_ARRAY(arena, struct point, side);
    float *turns = ARENA_ARRAY(arena, float, 2 * side), *hann = ARENA_ARRAY(arena, float, side),
          *samples = ARENA_ARRAY(arena, float, 2 * LANES * (side + LANES));
    double *both = ARENA_ARRAY(arena, double, side), *power = ARENA_ARRAY(arena, double, side / 2 + 1);
    for (size_t i = 0, half = 1; i < side; i++, half = i >= 2 * half ? 2 * half : half) {
        double angle = i ? M_PI * (double)(i - half) / (double)half : 0;
        turns[2 * i] = (float)exact_sine(angle + M_PI / 2);
        turns[2 * i + 1] = (float)exact_sine(angle);
        hann[i] = (float)(1 - exact_sine(2 * M_PI * (double)i / (double)side + M_PI / 2)) / 2;
    }
    for (size_t first = 0, row = side + LANES; first < windows; first += 2 * LANES) {
        for (size_t lane = 0; lane < 2 * LANES; lane++) {
            if (first + lane < windows)
                read(source, (first + lane) * stride, side, samples + lane * row);
            else
                memset(samples + lane * row, 0, side * sizeof *samples);
        }
        for (size_t i = 0; i < side; i++)
            for (size_t lane = 0; lane < LANES; lane++) {
                points[i].real[lane] = samples[lane * row + i] * hann[i];
                points[i].imaginary[lane] = samples[(LANES + lane) * row + i] * hann[i];
            }
        (cpu_path() >= CPU_AVX2 ? transform_avx2 : transform)(points, side, turns);
        for (size_t i = 0; i < side; i++) {
            float sum = 0;
            for (size_t lane = 0; lane < LANES; lane++)
                sum += points[i].real[lane] * points[i].real[lane] +
                       points[i].imaginary[lane] * points[i].imaginary[lane];
            both[i] += sum;
        }
    }
    /* The two windows' powers at a frequency add up to half of the pair's at it and its negative. */
    for (size_t i = 0; i < side; i++) {
        size_t k = 0;
        for (size_t bit = 1; bit < side; bit *= 2)
            k = 2 * k + ((i & bit) != 0);
        power[MIN(k, side - k)] += both[i] / (double)windows / (k && 2 * k != side ? 2 : 1);
    }
    return power;
}

size_t spectrum_peak(const double *power, size_t side)
{
    size_t peak = side / 2;
    for (size_t k = 2; k < side / 2; k++)
        peak = power[k] > power[peak] ? k : peak;
    return peak;
}
