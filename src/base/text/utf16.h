/* UTF-16, as Windows tools save logs and sources. bin/telos is static, and so cannot load iconv's converters.
 */
#pragma once

#include "base/buf.h"

enum utf16_order { UTF16_NONE, UTF16_LITTLE, UTF16_BIG };

/* Takes a byte-order mark off *bytes, if they start with one. */
enum utf16_order utf16_skip_mark(struct str *bytes);

/* Adds bytes to out as UTF-8, and returns their end if that is only part of a character. */
struct str utf16_convert(struct buf *out, struct str bytes, enum utf16_order order);
