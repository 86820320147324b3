#include "proof/image.h"

#include <png.h>

bool raster_from_png(struct arena *arena, struct str bytes, struct raster *raster, struct err *err)
{
    AUTO(png_image_free) png_image png = { .version = PNG_IMAGE_VERSION };
    if (!png_image_begin_read_from_memory(&png, bytes.ptr, bytes.len))
        return fail(err, ERR_INPUT, "not a readable PNG: %s", bytes.len ? png.message : "it is empty");
    if ((size_t)png.width * png.height > IMAGE_MAX_PIXELS)
        return fail(err, ERR_TOO_LARGE, "the PNG has more than %zu pixels", IMAGE_MAX_PIXELS);
    /* Without this, libpng takes untagged 16-bit samples for linear light, which viewers do not. */
    png.flags |= PNG_IMAGE_FLAG_16BIT_sRGB;
    /* Only the file's own channels are kept, so that the usual PNG needs no conversion. */
    png.format &= PNG_FORMAT_FLAG_COLOR | PNG_FORMAT_FLAG_ALPHA;
    size_t channels = PNG_IMAGE_PIXEL_CHANNELS(png.format), stride = channels * png.width;
    unsigned char *samples = arena_bytes(arena, stride * png.height);
    if (!png_image_finish_read(&png, NULL, samples, 0, NULL))
        return fail(err, ERR_INPUT, "not a readable PNG: %s", png.message);
    *raster = (struct raster){
        .width = png.width, .height = png.height, .channels = channels, .stride = stride, .samples = samples
    };
    return true;
}

bool image_to_png(struct arena *arena, const struct image *image, struct str *bytes, struct err *err)
{
    png_image png = { .version = PNG_IMAGE_VERSION,
                      .width = (png_uint_32)image->width,
                      .height = (png_uint_32)image->height,
                      .format = PNG_FORMAT_RGBA };
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
    char *out = arena_bytes(arena, size);
    if (!png_image_write_to_memory(&png, out, &size, 0, image->rgba, 0, NULL))
        return fail(err, ERR_IO, "cannot make a PNG: %s", png.message);
    *bytes = (struct str){ out, size };
    return true;
}
