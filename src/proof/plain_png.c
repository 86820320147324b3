#include "proof/plain_png.h"

#include <libdeflate.h>

#include "base/buf.h"

#define SIGNATURE STR("\x89PNG\r\n\x1a\n")
#define HEADER_BYTES 13
#define SRGB_GAMMA 45455
#define MAX_SIDE 1000000   /* as in libpng */
#define MAX_INFLATION 1032 /* of deflate */
#define PIXEL_READ_BYTES 4

enum filter { FILTER_NONE, FILTER_SUB, FILTER_UP, FILTER_AVERAGE, FILTER_PAETH };

struct chunk {
    struct str type, data;
};

/* One pixel's samples, worked on side by side. */
typedef int16_t samples __attribute__((vector_size(PIXEL_READ_BYTES * sizeof(int16_t))));
typedef uint8_t packed_samples __attribute__((vector_size(PIXEL_READ_BYTES)));

static size_t big_endian(const char *bytes)
{
    uint32_t value = 0;
    for (size_t i = 0; i < sizeof value; i++)
        value = value << 8 | (unsigned char)bytes[i];
    return value;
}

/* A chunk is its length, type, data and checksum. */
static bool next_chunk(struct str *rest, struct chunk *chunk)
{
    if (rest->len < 12 || big_endian(rest->ptr) > rest->len - 12)
        return false;
    struct str checked = str_slice(*rest, 4, 8 + big_endian(rest->ptr));
    *chunk = (struct chunk){ .type = str_slice(checked, 0, 4), .data = str_from(checked, 4) };
    *rest = str_from(*rest, checked.len + 8);
    return libdeflate_crc32(0, checked.ptr, checked.len) == big_endian(checked.ptr + checked.len);
}

static bool read_header(struct chunk header, struct raster *raster)
{
    static const size_t channels_of_colour_type[] = { [0] = 1, [2] = 3, [4] = 2, [6] = 4 };
    if (!str_eq(header.type, STR("IHDR")) || header.data.len != HEADER_BYTES)
        return false;
    const char *data = header.data.ptr;
    size_t depth = (unsigned char)data[8], colour_type = (unsigned char)data[9];
    bool usual_methods = str_eq(str_from(header.data, 10), STR("\0\0\0"));
    if (depth != 8 || !usual_methods || colour_type >= ARRAY_SIZE(channels_of_colour_type))
        return false;
    *raster = (struct raster){ .width = big_endian(data),
                               .height = big_endian(data + 4),
                               .channels = channels_of_colour_type[colour_type] };
    raster->stride = 1 + raster->width * raster->channels;
    return raster->channels && raster->width && raster->height &&
           MAX(raster->width, raster->height) <= MAX_SIDE &&
           raster->width * raster->height <= IMAGE_MAX_PIXELS;
}

/* A chunk that cannot be ignored has a capital first letter. */
static bool changes_pixels(struct chunk chunk)
{
    if (str_eq(chunk.type, STR("gAMA")))
        return chunk.data.len != 4 || big_endian(chunk.data.ptr) != SRGB_GAMMA;
    return !is_lower(chunk.type.ptr[0]) || str_eq(chunk.type, STR("tRNS"));
}

static bool gather_data(struct str rest, struct buf *deflated)
{
    buf_reserve(deflated, rest.len);
    for (struct chunk chunk; next_chunk(&rest, &chunk);) {
        if (str_eq(chunk.type, STR("IEND")))
            return true;
        if (str_eq(chunk.type, STR("IDAT")))
            buf_add(deflated, chunk.data);
        else if (changes_pixels(chunk))
            return false;
    }
    return false;
}

static inline samples load_pixel(const unsigned char *at)
{
    packed_samples packed;
    memcpy(&packed, at, sizeof packed);
    return __builtin_convertvector(packed, samples);
}

static inline samples choose(samples mask, samples where_set, samples elsewhere)
{
    return (mask & where_set) | (~mask & elsewhere);
}

static inline samples magnitude(samples value)
{
    return choose(value < 0, -value, value);
}

static inline samples paeth(samples left, samples above, samples corner)
{
    samples to_left = magnitude(above - corner), to_above = magnitude(left - corner);
    samples to_corner = magnitude(above - corner + left - corner);
    return choose((to_left > to_above) | (to_left > to_corner), choose(to_above > to_corner, corner, above),
                  left);
}

__attribute__((always_inline)) static inline void add_predictions(enum filter filter, size_t channels,
                                                                  unsigned char *row,
                                                                  const unsigned char *previous, size_t len)
{
    samples left = { 0 }, corner = { 0 };
    for (size_t at = 0; at < len; at += channels) {
        samples above = load_pixel(previous + at);
        samples predicted = filter == FILTER_SUB       ? left
                            : filter == FILTER_AVERAGE ? (left + above) >> 1
                                                       : paeth(left, above, corner);
        left = (load_pixel(row + at) + predicted) & 0xff;
        corner = above;
        packed_samples packed = __builtin_convertvector(left, packed_samples);
        memcpy(row + at, &packed, channels);
    }
}

static void add_row(unsigned char *restrict row, const unsigned char *restrict previous, size_t len)
{
    for (size_t at = 0; at < len; at++)
        row[at] += previous[at];
}

/* A constant number of channels gives each of the usual forms a loop of its own. */
static void unfilter(enum filter filter, size_t channels, unsigned char *row, const unsigned char *previous,
                     size_t len)
{
    if (filter == FILTER_UP)
        add_row(row, previous, len);
    else if (channels == 1)
        add_predictions(filter, 1, row, previous, len);
    else if (channels == 2)
        add_predictions(filter, 2, row, previous, len);
    else if (channels == 3)
        add_predictions(filter, 3, row, previous, len);
    else
        add_predictions(filter, 4, row, previous, len);
}

static bool inflate_exactly(struct str deflated, unsigned char *out, size_t size)
{
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    bool whole = inflater && libdeflate_zlib_decompress(inflater, deflated.ptr, deflated.len, out, size,
                                                        NULL) == LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(inflater);
    return whole;
}

bool plain_png_read(struct arena *arena, struct str bytes, struct raster *raster)
{
    AUTO(arena_release) struct arena scratch = { 0 };
    struct buf deflated = { &scratch };
    struct chunk header;
    if (!str_skip(&bytes, SIGNATURE) || !next_chunk(&bytes, &header) || !read_header(header, raster) ||
        !gather_data(bytes, &deflated))
        return false;
    size_t size = raster->height * raster->stride;
    if (size / MAX_INFLATION > deflated.len)
        return false;
    unsigned char *rows = arena_bytes(arena, size + PIXEL_READ_BYTES);
    memset(rows + size, 0, PIXEL_READ_BYTES);
    if (!inflate_exactly(buf_str(&deflated), rows, size))
        return false;

    /* Each row follows the number of its filter. */
    const unsigned char *previous = arena_alloc(&scratch, raster->stride + PIXEL_READ_BYTES, 1);
    raster->samples = rows + 1;
    for (unsigned char *row = rows + 1; row < rows + size; previous = row, row += raster->stride) {
        if (row[-1] > FILTER_PAETH)
            return false;
        if (row[-1] != FILTER_NONE)
            unfilter((enum filter)row[-1], raster->channels, row, previous, raster->stride - 1);
    }
    return true;
}
