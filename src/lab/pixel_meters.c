/* The meters for images and frames. */
#include "lab/meters.h"
#include "lab/spectrum.h"

#define EDGE_STEP 16
#define ROW_WINDOW 256
#define USUAL_FLICKER_STEP 8

static bool read_tallied(struct trial *trial, const char *role, struct grey *grey, double tally[256],
                         struct err *err)
{
    const struct input *input = NULL;
    uint32_t counts[4][256] = { 0 }; /* four, so that equal neighbours do not wait for each other */
    if (!trial_only(trial, role, &input, err) || !grey_read(trial->arena, input, grey, err))
        return false;
    for (size_t i = 0, count = grey->width * grey->height; i < count; i++)
        counts[i % 4][grey->pixels[i]]++;
    for (size_t value = 0; value < 256; value++)
        tally[value] = counts[0][value] + counts[1][value] + counts[2][value] + counts[3][value];
    return true;
}

bool histogram_meter(struct trial *trial, const char *role, struct json *figures, struct err *err)
{
    struct grey grey;
    double tally[256], bins[256] = { 0 }, sum = 0;
    size_t least = 255, most = 0, bin_count = (size_t)arg_int(trial->call, "bins");
    if (!read_tallied(trial, role, &grey, tally, err))
        return false;
    for (size_t value = 0; value < 256; value++) {
        bins[value * bin_count / 256] += tally[value];
        sum += tally[value] * (double)value;
        least = tally[value] > 0 ? MIN(least, value) : least;
        most = tally[value] > 0 ? value : most;
    }
    json_set_size(figures, "total_pixels", grey.width * grey.height);
    json_set_size(figures, "min_luminance", least);
    json_set_size(figures, "max_luminance", most);
    json_set_real(figures, "mean_luminance", sum / (double)(grey.width * grey.height));
    json_set_real(figures, "contrast_ratio", (double)(most + 1) / (double)(least + 1));
    struct json *listed = json_set_array(figures, "bins");
    for (size_t i = 0; i < bin_count; i++)
        json_push(listed, json_new_int(trial->arena, (int64_t)bins[i]));
    line_draw(trial, NULL, bins, bin_count);
    return true;
}

struct row_windows {
    const struct grey *grey;
    size_t side;
};

/* Numbers the windows along each row in turn. */
static void read_window(const void *source, size_t number, size_t count, float *out)
{
    const struct row_windows *windows = source;
    size_t in_a_row = windows->grey->width / windows->side;
    const unsigned char *pixels =
        windows->grey->pixels + number / in_a_row * windows->grey->width + number % in_a_row * count;
    for (size_t i = 0; i < count; i++)
        out[i] = pixels[i];
}

bool dither_meter(struct trial *trial, const char *role, struct json *figures, struct err *err)
{
    struct grey grey;
    double tally[256];
    size_t levels = 0, transitions = 0, side = ROW_WINDOW;
    if (!read_tallied(trial, role, &grey, tally, err))
        return false;
    if (grey.width < 8)
        return fail(err, ERR_INPUT, "a spectrum needs an image at least 8 pixels wide");
    for (size_t value = 0; value < 256; value++)
        levels += tally[value] > 0;
    for (const unsigned char *row = grey.pixels; row < grey.pixels + grey.width * grey.height;
         row += grey.width)
        for (size_t x = 1; x < grey.width; x++)
            transitions += abs(row[x] - row[x - 1]) >= EDGE_STEP;
    while (side > grey.width)
        side /= 2;
    double *power = power_spectrum(trial->arena, read_window, &(struct row_windows){ &grey, side },
                                   grey.width / side * grey.height, 1, side);
    double high = 0, all = 0;
    for (size_t k = 2; k <= side / 2; k++) {
        all += power[k];
        high += 4 * k >= side ? power[k] : 0;
    }
    json_set_size(figures, "unique_levels", levels);
    json_set_size(figures, "horizontal_transition_count", transitions);
    json_set_real(figures, "peak_cycles_per_pixel",
                  levels > 1 ? (double)spectrum_peak(power, side) / (double)side : 0);
    json_set_real(figures, "high_frequency_share", levels > 1 ? high / all : 0);
    line_draw(trial, NULL, power + 2, side / 2 - 1);
    return true;
}

/* Of the steps between frames, over all their pixels. */
struct flicker {
    int threshold, largest;
    size_t pixels, sum, above_threshold;
    VEC(double) means;
};

static void add_step(struct arena *arena, struct flicker *flicker, const struct grey *before,
                     const struct grey *after)
{
    size_t count = after->width * after->height, sum = 0, above = 0;
    int threshold = flicker->threshold, largest = flicker->largest;
    for (size_t i = 0; i < count; i++) {
        int delta = abs(before->pixels[i] - after->pixels[i]);
        sum += (size_t)delta;
        above += delta > threshold;
        largest = MAX(largest, delta);
    }
    flicker->largest = largest;
    flicker->pixels += count;
    flicker->sum += sum;
    flicker->above_threshold += above;
    VEC_PUSH(arena, &flicker->means, (double)sum / (double)count);
}

/* Only two frames are in memory at a time. */
static bool add_frames(struct trial *trial, const char *role, struct flicker *flicker, struct err *err)
{
    AUTO(arena_release) struct arena even = { 0 };
    AUTO(arena_release) struct arena odd = { 0 };
    struct grey before = { 0 }, frame;
    const struct input *input = NULL;
    for (size_t number = 0; (input = trial_input(trial, role, number)); number++, before = frame) {
        struct arena *arena = number % 2 ? &odd : &even;
        arena_reset(arena);
        if (!grey_read(arena, input, &frame, err))
            return false;
        if (!number)
            continue;
        if (frame.width != before.width || frame.height != before.height)
            return fail(err, ERR_INPUT, "%s has another size than the frame before it", input->name);
        add_step(trial->arena, flicker, &before, &frame);
    }
    return flicker->pixels || fail(err, ERR_USAGE, "flicker needs two frames or more");
}

bool flicker_meter(struct trial *trial, const char *role, struct json *figures, struct err *err)
{
    double limit = json_real(arg_json(trial->call, "limit"), USUAL_FLICKER_STEP);
    struct flicker flicker = { .threshold = (int)MIN(MAX(limit, 0), 256) };
    if (!add_frames(trial, role, &flicker, err))
        return false;
    json_set_real(figures, "mean_delta", (double)flicker.sum / (double)flicker.pixels);
    json_set_int(figures, "max_delta", flicker.largest);
    json_set_size(figures, "above_threshold_transitions", flicker.above_threshold);
    json_set_real(figures, "above_threshold_ratio", (double)flicker.above_threshold / (double)flicker.pixels);
    line_draw(trial, NULL, flicker.means.items, flicker.means.count);
    return true;
}
