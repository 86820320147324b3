#include "lab/picture.h"

#include "base/os/cpu.h"
#include "proof/image.h"

/* BT.601 luma, in 16-bit fixed point. */
static inline void write_luma(const unsigned char *restrict rgb, size_t channels, size_t count,
                              unsigned char *restrict out)
{
    for (size_t i = 0; i < count; i++, rgb += channels)
        out[i] = (unsigned char)((19595U * rgb[0] + 38470U * rgb[1] + 7471U * rgb[2] + 32768) >> 16);
}

/* The numbers of channels are constants for the vectoriser. */
static inline void write_grey(const struct raster *raster, unsigned char *out)
{
    for (size_t y = 0; y < raster->height; y++, out += raster->width) {
        const unsigned char *row = raster->samples + y * raster->stride;
        if (raster->channels == 3)
            write_luma(row, 3, raster->width, out);
        else if (raster->channels == 4)
            write_luma(row, 4, raster->width, out);
        else
            for (size_t x = 0; x < raster->width; x++)
                out[x] = row[x * raster->channels];
    }
}

FOR_AVX2 static void write_grey_avx2(const struct raster *raster, unsigned char *out)
{
    write_grey(raster, out);
}

bool grey_read(struct arena *arena, const struct input *input, struct grey *grey, struct err *err)
{
    AUTO(arena_release) struct arena scratch = { 0 };
    struct raster raster;
    if (!raster_from_png(&scratch, input->bytes, &raster, err))
        return fail_in(err, "%s", input->name);
    *grey = (struct grey){ raster.width, raster.height, arena_bytes(arena, raster.width * raster.height) };
    (cpu_path() >= CPU_AVX2 ? write_grey_avx2 : write_grey)(&raster, grey->pixels);
    return true;
}

bool grey_draw(struct trial *trial, const struct grey *grey, struct err *err)
{
    if (!trial->wants_picture)
        return true;
    size_t count = grey->width * grey->height;
    struct image image = { grey->width, grey->height, arena_bytes(trial->arena, 4 * count) };
    for (size_t i = 0; i < 4 * count; i++)
        image.rgba[i] = i % 4 == 3 ? 255 : grey->pixels[i / 4];
    return image_to_png(trial->arena, &image, &trial->picture, err);
}

void line_draw(struct trial *trial, const double *xs, const double *ys, size_t count)
{
    if (!trial->wants_picture || !count)
        return;
    double left = xs ? xs[0] : 0, right = xs ? xs[0] : (double)count - 1, low = ys[0], high = ys[0];
    for (size_t i = 0; i < count; i++) {
        left = xs ? MIN(left, xs[i]) : left;
        right = xs ? MAX(right, xs[i]) : right;
        low = MIN(low, ys[i]);
        high = MAX(high, ys[i]);
    }
    struct buf svg = { trial->arena };
    buf_printf(&svg,
               "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"-10 -10 620 640\"><rect x=\"-10\" "
               "y=\"-10\" width=\"620\" height=\"640\" fill=\"#fff\"/>"
               "<text y=\"622\" font-size=\"14\">x: %.4g to %.4g; y: %.4g to %.4g</text><polyline "
               "fill=\"none\" stroke=\"#135\" points=\"",
               left, right, low, high);
    for (size_t i = 0; i < count; i++)
        buf_printf(&svg, "%.2f,%.2f ", 600 * ((xs ? xs[i] : (double)i) - left) / MAX(right - left, 1e-300),
                   600 * (high - ys[i]) / MAX(high - low, 1e-300));
    buf_puts(&svg, "\"/></svg>\n");
    trial->picture = buf_str(&svg);
}
