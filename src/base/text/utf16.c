#include "base/text/utf16.h"

#include "base/text/utf8.h"

enum utf16_order utf16_skip_mark(struct str *bytes)
{
    if (str_skip(bytes, STR("\xff\xfe")))
        return UTF16_LITTLE;
    return str_skip(bytes, STR("\xfe\xff")) ? UTF16_BIG : UTF16_NONE;
}

static uint32_t unit_at(const char *bytes, enum utf16_order order)
{
    uint32_t first = (unsigned char)bytes[0], second = (unsigned char)bytes[1];
    return order == UTF16_LITTLE ? first | second << 8 : first << 8 | second;
}

struct str utf16_convert(struct buf *out, struct str bytes, enum utf16_order order)
{
    while (bytes.len >= 2) {
        uint32_t point = unit_at(bytes.ptr, order);
        bool leads = (point & 0xfc00) == 0xd800;
        if (leads && bytes.len < 4)
            break;
        bool paired = leads && (unit_at(bytes.ptr + 2, order) & 0xfc00) == 0xdc00;
        if (paired)
            point = 0x10000 + ((point & 0x3ff) << 10 | (unit_at(bytes.ptr + 2, order) & 0x3ff));
        utf8_add(out, is_surrogate(point) ? UTF8_REPLACEMENT : point);
        bytes = str_from(bytes, paired ? 4 : 2);
    }
    return bytes;
}
