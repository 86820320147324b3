#include "tools/reach/formats/gzip.h"

#define ZLIB_CONST
#include <zlib.h>

#include "base/text/text.h"

#define STEP_BYTES (256 * KIB)
#define GZIP_WINDOW (MAX_WBITS + 16)

bool gunzip(struct arena *arena, struct str bytes, size_t max_bytes, struct str *out, struct err *err)
{
    z_stream stream = { .next_in = (const Bytef *)bytes.ptr, .avail_in = (uInt)bytes.len };
    struct buf unpacked = { arena };
    int status = inflateInit2(&stream, GZIP_WINDOW);
    while (status == Z_OK && unpacked.len <= max_bytes) {
        stream.next_out = (Bytef *)buf_reserve(&unpacked, STEP_BYTES);
        stream.avail_out = STEP_BYTES;
        status = inflate(&stream, Z_NO_FLUSH);
        unpacked.len += STEP_BYTES - stream.avail_out;
        if (status == Z_STREAM_END && is_gzip((struct str){ (const char *)stream.next_in, stream.avail_in }))
            status = inflateReset(&stream);
    }
    inflateEnd(&stream);
    if (unpacked.len > max_bytes)
        return fail(err, ERR_TOO_LARGE, "it unpacks to more than %s", text_bytes(arena, max_bytes));
    *out = buf_str(&unpacked);
    return status == Z_STREAM_END || fail(err, ERR_INPUT, "its gzip data is damaged or cut short");
}

size_t gzip_size(struct str bytes)
{
    z_stream stream = { .next_in = (const Bytef *)bytes.ptr, .avail_in = (uInt)bytes.len };
    Bytef discarded[16 * KIB];
    int status = deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW, MAX_MEM_LEVEL,
                              Z_DEFAULT_STRATEGY);
    while (status == Z_OK) {
        stream.next_out = discarded;
        stream.avail_out = sizeof discarded;
        status = deflate(&stream, Z_FINISH);
    }
    size_t size = stream.total_out;
    deflateEnd(&stream);
    return size;
}
