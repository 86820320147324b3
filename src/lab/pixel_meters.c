/* The meters for images and frames. */
#include "lab/meters.h"

#define EDGE_STEP 16
#define ROW_WINDOW 256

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

bool flicker_meter(struct trial *trial, const char *role, struct json *figures, struct err *err)
{
    struct arena frames[2] = { 0 };
    struct grey grey[2] = { 0 };
    VEC(double) means = { 0 };
    double limit = json_real(arg_json(trial->call, "limit"), 8);
    int threshold = (int)MIN(MAX(limit, 0), 256), most = 0;
    size_t above = 0, total = 0, count = 0;
    bool read = trial_input(trial, role, 1) || fail(err, ERR_USAGE, "flicker needs two frames or more");
    for (size_t n = 0; read && trial_input(trial, role, n); n++) {
        size_t sum = 0;
        arena_reset(&frames[n % 2]);
        read = grey_read(&frames[n % 2], trial_input(trial, role, n), &grey[n % 2], err) &&
               (!n || (grey[0].width == grey[1].width && grey[0].height == grey[1].height) ||
                fail(err, ERR_INPUT, "%s has another size than the frame before it",
                     trial_input(trial, role, n)->name));
        count = read && n ? grey->width * grey->height : 0;
        for (size_t i = 0; i < count; i++) {
            int delta = abs(grey[0].pixels[i] - grey[1].pixels[i]);
            sum += (size_t)delta;
            above += delta > threshold;
            most = MAX(most, delta);
        }
        total += sum;
        if (count)
            VEC_PUSH(trial->arena, &means, (double)sum / (double)count);
    }
    arena_release(&frames[0]);
    arena_release(&frames[1]);
    json_set_real(figures, "mean_delta", (double)total / (double)(count * means.count));
    json_set_int(figures, "max_delta", most);
    json_set_size(figures, "above_threshold_transitions", above);
    json_set_real(figures, "above_threshold_ratio", (double)above / (double)(count * means.count));
    line_draw(trial, NULL, means.items, means.count);
    return read;
}
