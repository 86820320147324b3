/* `telos lab render`. */
#include <math.h>

#include "base/sha256.h"
#include "lab/picture.h"

#define MAX_SAMPLES 1000000
#define MAX_LIGHT_TESTS 1e9
#define MAX_GRID_SIDE 64

static unsigned bayer(unsigned side, unsigned x, unsigned y)
{
    static const unsigned quadrants[2][2] = { { 0, 2 }, { 3, 1 } };
    unsigned half = side / 2;
    return half ? 4 * bayer(half, x % half, y % half) + quadrants[y / half][x / half] : 0;
}

static void dither(const struct grey *in, unsigned side, double step, unsigned char *out)
{
    unsigned char shades[16][16][256];
    for (unsigned y = 0; y < side; y++)
        for (unsigned x = 0; x < side; x++)
            for (int value = 0; value < 256; value++) {
                double moved = value + ((bayer(side, x, y) + 0.5) / (side * side) - 0.5) * step;
                shades[y][x][value] =
                    (unsigned char)floor(floor(MIN(MAX(moved, 0), 255) / step + 0.5) * step + 0.5);
            }
    for (size_t y = 0, i = 0, width = in->width; y < in->height; y++)
        for (size_t x = 0; x < width; x++, i++)
            out[i] = shades[y & (side - 1)][x & (side - 1)][in->pixels[i]];
}

static void sort_bytes(unsigned char *bytes, size_t count)
{
    if (count < 24) {
        for (size_t i = 1, j; i < count; i++) {
            unsigned char value = bytes[i];
            for (j = i; j && bytes[j - 1] > value; j--)
                bytes[j] = bytes[j - 1];
            bytes[j] = value;
        }
        return;
    }
    uint32_t tally[256] = { 0 };
    for (size_t i = 0; i < count; i++)
        tally[bytes[i]]++;
    for (int value = 0; value < 256; bytes += tally[value++])
        memset(bytes, value, tally[value]);
}

/* A row with no bright run is sorted whole. */
static void sort_row(unsigned char *row, size_t width, int64_t threshold)
{
    bool has_run = false;
    for (size_t start = 0, end; start < width; start = end + 1) {
        for (end = start; end < width && row[end] >= threshold;)
            end++;
        has_run = has_run || end - start > 1;
        sort_bytes(row + start, end - start);
    }
    if (!has_run)
        sort_bytes(row, width);
}

/* With a step, no pixel moved by more than that. Without one, the row kept its sum and its sum of squares. */
static bool row_is_faithful(const unsigned char *in, const unsigned char *out, size_t width, double step)
{
    int moved = 0;
    int64_t sums = 0, squares = 0;
    for (size_t i = 0; i < width; i++) {
        moved = MAX(moved, abs(in[i] - out[i]));
        sums += in[i] - out[i];
        squares += in[i] * in[i] - out[i] * out[i];
    }
    return step > 0 ? moved < ceil(step) + (step < 255) : !sums && !squares;
}

static bool render_pixels(struct trial *trial, bool dithers, struct err *err)
{
    const struct input *input = NULL;
    struct grey in;
    unsigned side = (unsigned)arg_int(trial->call, "matrix");
    double step = dithers ? 255.0 / (double)(arg_int(trial->call, "levels") - 1) : 0;
    if (side & (side - 1))
        return fail(err, ERR_USAGE, "--matrix must be 2, 4, 8 or 16");
    if (!trial_only(trial, "file", &input, err) || !grey_read(trial->arena, input, &in, err))
        return false;
    struct grey out = { in.width, in.height, arena_bytes(trial->arena, in.width * in.height) };
    bool faithful = true;
    if (dithers)
        dither(&in, side, step, out.pixels);
    for (size_t at = 0; at < in.width * in.height; at += in.width) {
        if (!dithers)
            sort_row(memcpy(out.pixels + at, in.pixels + at, in.width), in.width,
                     arg_int(trial->call, "threshold"));
        faithful = faithful && row_is_faithful(in.pixels + at, out.pixels + at, in.width, step);
    }
    json_set_size(trial->results, "width", in.width);
    json_set_size(trial->results, "height", in.height);
    json_set_cstr(trial->results, "pixels_sha256",
                  sha256_hex(trial->arena, (struct str){ (char *)out.pixels, in.width * in.height }));
    trial_check(trial, faithful,
                dithers ? "no pixel moved past a neighbouring level"
                        : "each row keeps its pixels' sum and sum of squares");
    trial_control(trial, !row_is_faithful(&(unsigned char){ 0 }, &(unsigned char){ 255 }, 1, step),
                  "a black pixel made white is caught");
    return grey_draw(trial, &out, err);
}

static bool render_harmonograph(struct trial *trial, const struct json *description, struct err *err)
{
    int64_t samples = json_get_int(description, "samples", 256);
    if (samples < 2 || samples > MAX_SAMPLES)
        return fail(err, ERR_INPUT, "samples must be from 2 to %d", MAX_SAMPLES);
    size_t count = (size_t)samples;
    double *points = ARENA_ARRAY(trial->arena, double, 2 * count), reach = 0;
    for (size_t axis = 0; axis < 2; axis++) {
        const struct json *own = json_get(description, axis ? "y" : "x");
        double frequency = json_real(json_get(own, "frequency"), axis ? 3 : 2),
               phase = json_real(json_get(own, "phase"), axis ? PI / 2 : 0),
               amplitude = json_real(json_get(own, "amplitude"), 1),
               damping = json_real(json_get(own, "damping"), 0.01);
        if (damping < 0 || amplitude <= 0 || fabs(frequency) + fabs(phase) + amplitude > 1e6)
            return fail(err, ERR_INPUT,
                        "amplitude must be positive, damping not negative, and all numbers under a million");
        for (size_t i = 0; i < count; i++) {
            double envelope = amplitude * exact_decay(damping * (double)i),
                   value =
                       floor(envelope *
                                 exact_sine(frequency * 2 * PI * (double)i / (double)(count - 1) + phase) *
                                 1e6 +
                             0.5) /
                       1e6;
            points[axis * count + i] = value;
            reach = MAX(reach, (fabs(value) - 1e-6) / MAX(envelope, 1e-12));
        }
    }
    json_set_size(trial->results, "samples", count);
    json_set_cstr(trial->results, "points_sha256",
                  sha256_hex(trial->arena, (struct str){ (char *)points, 2 * count * sizeof *points }));
    trial_check(trial, reach <= 1, "the path stays inside its damped envelope");
    trial_control(trial, 2 * reach > 1, "the path at twice the size leaves it");
    line_draw(trial, points, points + count, count);
    return true;
}

static bool render_lights(struct trial *trial, const struct json *description, struct err *err)
{
    const struct json *lights = json_get(description, "lights");
    int64_t sides[3], budget = json_int(json_path(description, "budget.maxLightsPerCluster"), 8), most = 0,
                      over = 0;
    double diagonal = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        sides[axis] = json_get_int(json_get(description, "grid"), LIST("columns", "rows", "slices")[axis],
                                   axis < 2 ? 8 : 1);
        if (sides[axis] < 1 || sides[axis] > MAX_GRID_SIDE)
            return fail(err, ERR_INPUT, "each side of the grid must be from 1 to %d", MAX_GRID_SIDE);
        diagonal += 1 / (double)(sides[axis] * sides[axis]);
    }
    int64_t cells = sides[0] * sides[1] * sides[2],
            *counts = ARENA_ARRAY(trial->arena, int64_t, (size_t)cells);
    if (!json_count(lights) || (double)cells * (double)json_count(lights) > MAX_LIGHT_TESTS)
        return fail(err, ERR_INPUT, "give lights: at least one, and at most a billion times the cells");
    JSON_EACH (light, lights) {
        double x = json_real(json_get(light, "x"), NAN), y = json_real(json_get(light, "y"), NAN),
               z = json_real(json_get(light, "z"), 0.5),
               reach = json_real(json_get(light, "radius"), NAN) + sqrt(diagonal) / 2;
        if (isnan(x + y + reach))
            return fail(err, ERR_INPUT, "each light needs the numbers x, y and radius");
        for (int64_t cell = 0; cell < cells; cell++) {
            int64_t column = cell % sides[0], row = cell / sides[0] % sides[1],
                    slice = cell / sides[0] / sides[1];
            double dx = ((double)column + 0.5) / (double)sides[0] - x,
                   dy = ((double)row + 0.5) / (double)sides[1] - y,
                   dz = ((double)slice + 0.5) / (double)sides[2] - z;
            counts[cell] += sqrt(dx * dx + dy * dy + dz * dz) <= reach;
        }
    }
    struct json *bins = json_set_array(trial->results, "counts");
    for (int64_t cell = 0; cell < cells; cell++) {
        most = MAX(most, counts[cell]);
        over += counts[cell] > budget;
        json_push(bins, json_new_int(trial->arena, counts[cell]));
    }
    json_set_int(trial->results, "max_lights_per_cluster", most);
    json_set_int(trial->results, "over_budget_clusters", over);
    trial_check(trial, !over, "no cluster has over %lld lights", (long long)budget);
    trial_control(trial, most > 0, "a budget of none is exceeded");
    /* The slices lie one below another, at 16 pixels a cell. */
    struct grey picture = { 16 * (size_t)sides[0], 16 * (size_t)(sides[1] * sides[2]) };
    picture.pixels = arena_bytes(trial->arena, trial->wants_picture ? picture.width * picture.height : 1);
    for (size_t i = 0; trial->wants_picture && i < picture.width * picture.height; i++)
        picture.pixels[i] =
            (unsigned char)(255 * counts[i / picture.width / 16 * (size_t)sides[0] + i % picture.width / 16] /
                            MAX(most, 1));
    return grey_draw(trial, &picture, err);
}

bool render_compute(struct trial *trial, struct err *err)
{
    const char *kernel = arg_text(trial->call, "kernel");
    struct json *description = NULL;
    if (among(kernel, "dither pixel-sort"))
        return render_pixels(trial, equal(kernel, "dither"), err);
    return trial_json(trial, "file", &description, err) &&
           (equal(kernel, "lights") ? render_lights : render_harmonograph)(trial, description, err);
}
