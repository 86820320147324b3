/* UTF-8, one code point at a time. */
#pragma once

#include "base/buf.h"

#define UTF8_REPLACEMENT 0xfffdU
#define UTF8_INVALID UINT32_MAX

/*
 * Takes a code point off *rest, which must not be empty. A bad byte is taken alone and gives
 * UTF8_INVALID. An encoded surrogate is returned as such: that is how a JSON string holds a lone one.
 */
uint32_t utf8_next(struct str *rest);
void utf8_add(struct buf *out, uint32_t code_point);
bool utf8_valid(struct str text);
size_t utf8_length(struct str text);

/* The longest prefix of at most max_bytes that does not end inside a character. */
struct str utf8_prefix(struct str text, size_t max_bytes);
struct str utf8_skip_bom(struct str text);
/* Editors and web pages leave no-break spaces where people typed spaces. */
struct str utf8_plain_spaces(struct arena *arena, struct str text);

static inline bool is_continuation(char c)
{
    return ((unsigned char)c & 0xc0) == 0x80;
}

static inline bool is_surrogate(uint32_t code_point)
{
    return code_point >= 0xd800 && code_point <= 0xdfff;
}
