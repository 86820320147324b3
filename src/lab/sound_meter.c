/* The meter for WAV files. */
#include <math.h>

#include "lab/meters.h"
#include "lab/spectrum.h"

#define AUDIO_WINDOW 4096
#define MIN_FRAMES 16
#define HANN_POWER_SHARE 0.375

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

/* False for a form that is not read. */
static bool read_format(struct str chunk, struct sound *sound)
{
    enum { PCM = 1, FLOAT = 3, EXTENSIBLE = 0xfffe };
    if (chunk.len < 16)
        return false;
    size_t form = little_endian(chunk.ptr, 2);
    if (form == EXTENSIBLE && chunk.len >= 26)
        form = little_endian(chunk.ptr + 24, 2);
    *sound = (struct sound){ .channels = little_endian(chunk.ptr + 2, 2),
                             .rate = little_endian(chunk.ptr + 4, 4),
                             .width = little_endian(chunk.ptr + 14, 2) / 8,
                             .is_float = form == FLOAT };
    bool known = form == PCM ? sound->width >= 1 && sound->width <= 4 : form == FLOAT && sound->width == 4;
    return known && sound->channels && sound->rate;
}

static bool sound_read(const struct input *input, struct sound *sound, struct err *err)
{
    bool is_wave =
        str_starts(input->bytes, STR("RIFF")) && str_starts(str_from(input->bytes, 8), STR("WAVE"));
    bool has_format = false;
    for (struct str rest = str_from(input->bytes, 12), chunk; is_wave && rest.len >= 8;
         rest = str_from(rest, 8 + chunk.len + chunk.len % 2)) {
        chunk = str_slice(rest, 8, 8 + little_endian(rest.ptr + 4, 4));
        if (str_starts(rest, STR("fmt ")))
            has_format = read_format(chunk, sound);
        if (!has_format || !str_starts(rest, STR("data")))
            continue;
        sound->data = (const unsigned char *)chunk.ptr;
        sound->frames = chunk.len / sound->channels / sound->width;
        return sound->frames >= MIN_FRAMES ||
               fail(err, ERR_INPUT, "%s has fewer than %d samples", input->name, MIN_FRAMES);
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

static void add_float_channel(const unsigned char *at, size_t step, size_t count, float channels, float *out)
{
    for (size_t i = 0; i < count; i++) {
        float value = 0;
        memcpy(&value, at + i * step, sizeof value);
        out[i] += value / channels;
    }
}

/* Channels are averaged. The usual forms are constants for the vectoriser. */
static void read_samples(const void *source, size_t first, size_t count, float *out)
{
    const struct sound *sound = source;
    size_t step = sound->channels * sound->width;
    float scale = 0x1p-31F / (float)sound->channels;
    memset(out, 0, count * sizeof *out);
    for (size_t channel = 0; channel < sound->channels; channel++) {
        const unsigned char *at = sound->data + first * step + channel * sound->width;
        if (sound->is_float)
            add_float_channel(at, step, count, (float)sound->channels, out);
        else if (sound->width == 2 && sound->channels == 1)
            add_channel(at, 2, 2, count, scale, out);
        else if (sound->width == 2 && sound->channels == 2)
            add_channel(at, 2, 4, count, scale, out);
        else
            add_channel(at, sound->width, step, count, scale, out);
    }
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
    json_set_real(figures, "rms", sqrt(total / HANN_POWER_SHARE) / (double)side);
    for (size_t k = 0; k <= side / 2; k++)
        power[k] = 10 * log10(power[k] + 1e-20);
    line_draw(trial, NULL, power, side / 2 + 1);
    return true;
}
