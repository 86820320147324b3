#include "base/text/utf8.h"

uint32_t utf8_next(struct str *rest)
{
    static const uint32_t smallest[] = { 0, 0, 0x80, 0x800, 0x10000 };
    struct str text = *rest;
    uint32_t point = (unsigned char)text.ptr[0];
    *rest = str_from(text, 1);
    if (point < 0x80)
        return point;
    size_t len = point >= 0xf0 ? 4 : point >= 0xe0 ? 3 : 2;
    if (point < 0xc0 || point >= 0xf8 || len > text.len)
        return UTF8_INVALID;
    point &= 0xffU >> (len + 1);
    for (size_t i = 1; i < len; i++) {
        if (!is_continuation(text.ptr[i]))
            return UTF8_INVALID;
        point = point << 6 | ((unsigned char)text.ptr[i] & 0x3fU);
    }
    if (point < smallest[len] || point > 0x10ffff)
        return UTF8_INVALID;
    *rest = str_from(text, len);
    return point;
}

void utf8_add(struct buf *out, uint32_t code_point)
{
    static const uint32_t lead[] = { 0, 0xc0, 0xe0, 0xf0 };
    if (code_point > 0x10ffff)
        code_point = UTF8_REPLACEMENT;
    int more = code_point < 0x80 ? 0 : code_point < 0x800 ? 1 : code_point < 0x10000 ? 2 : 3;
    buf_putc(out, (char)(lead[more] | code_point >> (6 * more)));
    while (more--)
        buf_putc(out, (char)(0x80 | (code_point >> (6 * more) & 0x3f)));
}

bool utf8_valid(struct str text)
{
    while (text.len) {
        uint64_t word = 0x80;
        if (text.len >= sizeof word)
            memcpy(&word, text.ptr, sizeof word);
        if (!(word & 0x8080808080808080U)) {
            text = str_from(text, sizeof word);
            continue;
        }
        uint32_t point = utf8_next(&text);
        if (point == UTF8_INVALID || is_surrogate(point))
            return false;
    }
    return true;
}

size_t utf8_length(struct str text)
{
    size_t length = 0;
    for (size_t i = 0; i < text.len; i++)
        length += !is_continuation(text.ptr[i]);
    return length;
}

struct str utf8_prefix(struct str text, size_t max_bytes)
{
    size_t end = MIN(max_bytes, text.len);
    while (end && end < text.len && max_bytes - end < 3 && is_continuation(text.ptr[end]))
        end--;
    return str_slice(text, 0, end);
}

struct str utf8_skip_bom(struct str text)
{
    str_skip(&text, STR("\xef\xbb\xbf"));
    return text;
}

struct str utf8_plain_spaces(struct arena *arena, struct str text)
{
    struct str no_break = STR("\xc2\xa0");
    return str_contains(text, no_break) ? str_of(str_replace(arena, text, no_break, STR(" "))) : text;
}
