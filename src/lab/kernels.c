/* `telos lab render`, and its kernels for pixels. */
#include <math.h>

#include "base/sha256.h"
#include "lab/drawings.h"
#include "lab/picture.h"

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

bool render_compute(struct trial *trial, struct err *err)
{
    const char *kernel = arg_text(trial->call, "kernel");
    struct json *description = NULL;
    if (among(kernel, "dither pixel-sort"))
        return render_pixels(trial, equal(kernel, "dither"), err);
    return trial_json(trial, "file", &description, err) &&
           (equal(kernel, "lights") ? render_lights : render_harmonograph)(trial, description, err);
}
