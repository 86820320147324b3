/* Welch's spectrum, and the meter for sound. */
#include <math.h>

#include "base/os/cpu.h"
#include "lab/meters.h"

#define LANES 8 /* windows transformed side by side; as many again ride in the imaginary part */
#define AUDIO_WINDOW 4096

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
        double angle = i ? PI * (double)(i - half) / (double)half : 0;
        turns[2 * i] = (float)exact_sine(angle + PI / 2);
        turns[2 * i + 1] = (float)exact_sine(angle);
        hann[i] = (float)(1 - exact_sine(2 * PI * (double)i / (double)side + PI / 2)) / 2;
    }
    for (size_t first = 0, row = side + LANES; first < windows; first += 2 * LANES) {
        for (size_t lane = 0; lane < 2 * LANES; lane++)
            first + lane < windows ? read(source, (first + lane) * stride, side, samples + lane * row)
                                   : (void)memset(samples + lane * row, 0, side * sizeof *samples);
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

struct sound {
    const unsigned char *data;
    size_t frames, channels, width, rate;
    bool is_float;
};

static size_t little_endian(const char *bytes, size_t count)
{
    uint32_t value = 0;
    memcpy(&value, bytes, count);
    return value;
}

static bool sound_read(const struct input *input, struct sound *sound, struct err *err)
{
    enum { PCM = 1, FLOAT = 3, EXTENSIBLE = 0xfffe };
    size_t form = 0;
    bool is_wave =
        str_starts(input->bytes, STR("RIFF")) && str_starts(str_from(input->bytes, 8), STR("WAVE"));
    for (struct str rest = str_from(input->bytes, 12), chunk; is_wave && rest.len >= 8;
         rest = str_from(rest, 8 + chunk.len + chunk.len % 2)) {
        chunk = str_slice(rest, 8, 8 + little_endian(rest.ptr + 4, 4));
        if (str_starts(rest, STR("fmt ")) && chunk.len >= 16) {
            form = little_endian(
                chunk.ptr + (little_endian(chunk.ptr, 2) == EXTENSIBLE && chunk.len >= 26 ? 24 : 0), 2);
            *sound = (struct sound){ .channels = little_endian(chunk.ptr + 2, 2),
                                     little_endian(chunk.ptr + 14, 2) / 8,
                                     little_endian(chunk.ptr + 4, 4),
                                     form == FLOAT };
        } else if (str_starts(rest, STR("data")) &&
                   ((form == PCM && sound->width - 1 < 4) || (form == FLOAT && sound->width == 4)) &&
                   sound->channels && sound->rate) {
            sound->data = (const unsigned char *)chunk.ptr;
            sound->frames = chunk.len / sound->channels / sound->width;
            return sound->frames >= 16 || fail(err, ERR_INPUT, "%s has fewer than 16 samples", input->name);
        }
    }
    return fail(err, ERR_INPUT, "%s is not a WAV file of 8 to 32-bit PCM or 32-bit floats", input->name);
}

static inline void add_channel(const unsigned char *at, size_t width, size_t step, size_t count, float scale,
                               float *restrict out)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t bits = 0;
        for (size_t byte = 0; byte < width; byte++)
            bits |= (uint32_t)at[i * step + byte] << 8 * (4 - width + byte);
        out[i] += (float)(int32_t)(width == 1 ? bits ^ 0x80000000U : bits) * scale;
    }
}

/* Channels are averaged. */
static void read_samples(const void *source, size_t first, size_t count, float *out)
{
    const struct sound *sound = source;
    size_t step = sound->channels * sound->width;
    float scale = 0x1p-31F / (float)sound->channels, value = 0;
    memset(out, 0, count * sizeof *out);
    for (const unsigned char *at = sound->data + first * step, *end = at + step; at < end; at += sound->width)
        if (sound->is_float)
            for (size_t i = 0; i < count; i++)
                out[i] += *(float *)memcpy(&value, at + i * step, sizeof value) / (float)sound->channels;
        else if (sound->width == 2 &&
                 sound->channels <= 2) /* the usual forms, as constants for the vectoriser */
            step == 2 ? add_channel(at, 2, 2, count, scale, out) : add_channel(at, 2, 4, count, scale, out);
        else
            add_channel(at, sound->width, step, count, scale, out);
}

bool audio_meter(struct trial *trial, const char *role, struct json *figures, struct err *err)
{
    const struct input *input = NULL;
    struct sound sound = { 0 };
    if (!trial_only(trial, role, &input, err) || !sound_read(input, &sound, err))
        return false;
    size_t side = AUDIO_WINDOW;
    while (side > sound.frames)
        side /= 2;
    double *power = power_spectrum(trial->arena, read_samples, &sound, (sound.frames - side) / (side / 2) + 1,
                                   side / 2, side);
    double total = 0, moment = 0, hertz = (double)sound.rate / (double)side;
    for (size_t k = 0; k <= side / 2; k++) {
        double one_sided = power[k] * (k && 2 * k != side ? 2 : 1);
        total += one_sided;
        moment += one_sided * (double)k * hertz;
    }
    json_set_real(figures, "seconds", (double)sound.frames / (double)sound.rate);
    json_set_real(figures, "resolution_hz", hertz);
    json_set_real(figures, "peak_hz", total > 0 ? (double)spectrum_peak(power, side) * hertz : NAN);
    json_set_real(figures, "centroid_hz", moment / total);
    json_set_real(figures, "rms",
                  sqrt(total / 0.375) / (double)side); /* a Hann window keeps 3/8 of the power */
    for (size_t k = 0; k <= side / 2; k++)
        power[k] = 10 * log10(power[k] + 1e-20);
    line_draw(trial, NULL, power, side / 2 + 1);
    return true;
}
