/* Checksums keep a fuzzer out of a PNG's rows, so here the bytes are the rows, and we wrap them. */
#include <png.h>
#include <zlib.h>

#include "base/buf.h"
#include "proof/plain_png.h"
#include "targets.h"

static void add_number(struct buf *png, size_t number)
{
    char bytes[4];
    png_save_uint_32((png_bytep)bytes, (png_uint_32)number);
    buf_add(png, (struct str){ bytes, sizeof bytes });
}

static void add_chunk(struct buf *png, struct str type, struct str data)
{
    add_number(png, data.len);
    size_t start = png->len;
    buf_add(png, type);
    buf_add(png, data);
    add_number(png, crc32_z(0, (const Bytef *)png->ptr + start, png->len - start));
}

static struct str png_of(struct arena *arena, size_t width, size_t height, char colour_type, struct str rows)
{
    struct buf png = { arena }, header = { arena };
    uLongf size = compressBound(rows.len);
    char *deflated = arena_bytes(arena, size);
    check(compress2((Bytef *)deflated, &size, (const Bytef *)rows.ptr, rows.len, 0) == Z_OK);
    add_number(&header, width);
    add_number(&header, height);
    buf_add(&header, (struct str){ (char[]){ 8, colour_type, 0, 0, 0 }, 5 });
    buf_add(&png, STR("\x89PNG\r\n\x1a\n"));
    add_chunk(&png, STR("IHDR"), buf_str(&header));
    add_chunk(&png, STR("IDAT"), (struct str){ deflated, size });
    add_chunk(&png, STR("IEND"), STR(""));
    return buf_str(&png);
}

/* The first two bytes give the channels and the width. What we read, libpng must read the same. */
void read_png_rows(struct arena *arena, struct str text)
{
    if (text.len < 2)
        return;
    size_t channels = 1 + (size_t)(text.ptr[0] & 3), width = (unsigned char)text.ptr[1];
    size_t row_bytes = width * channels, height = (text.len - 2) / (1 + row_bytes);
    struct str rows = str_slice(text, 2, 2 + height * (1 + row_bytes));
    struct str bytes = png_of(arena, width, height, "\0\4\2\6"[channels - 1], rows);
    struct raster ours;
    if (!plain_png_read(arena, bytes, &ours))
        return;
    AUTO(png_image_free) png_image png = { .version = PNG_IMAGE_VERSION };
    unsigned char *theirs = arena_bytes(arena, height * row_bytes);
    check(png_image_begin_read_from_memory(&png, bytes.ptr, bytes.len) &&
          png_image_finish_read(&png, NULL, theirs, 0, NULL));
    for (size_t y = 0; y < height; y++)
        check(!memcmp(ours.samples + y * ours.stride, theirs + y * row_bytes, row_bytes));
}
