/* The one user of zlib. */
#pragma once

#include "base/err.h"
#include "base/str.h"

static inline bool is_gzip(struct str bytes)
{
    return str_starts(bytes, STR("\x1f\x8b"));
}

/* NUL-terminated. Fails with ERR_TOO_LARGE as soon as the result passes max_bytes. */
MUST_USE bool gunzip(struct arena *arena, struct str bytes, size_t max_bytes, struct str *out,
                     struct err *err);
/* How large bytes are once gzipped, as a web server would send them. */
size_t gzip_size(struct str bytes);
