/* A growing byte string. Start one as `struct buf out = { arena };`. Adding invalidates earlier views. */
#pragma once

#include "base/str.h"

struct buf {
    struct arena *arena;
    char *ptr;
    size_t len, capacity;
};

void buf_grow(struct buf *buf, size_t more);

/* Returns room for `more` bytes and a NUL at the end. The caller adds what it wrote to `len`. */
static inline char *buf_reserve(struct buf *buf, size_t more)
{
    if (buf->capacity - buf->len <= more)
        buf_grow(buf, more);
    return buf->ptr + buf->len;
}

static inline void buf_add(struct buf *buf, struct str bytes)
{
    if (bytes.len)
        memcpy(buf_reserve(buf, bytes.len), bytes.ptr, bytes.len);
    buf->len += bytes.len;
}

static inline void buf_putc(struct buf *buf, char c)
{
    *buf_reserve(buf, 1) = c;
    buf->len++;
}

static inline void buf_puts(struct buf *buf, const char *text)
{
    buf_add(buf, str_of(text));
}

void buf_repeat(struct buf *buf, char c, size_t count);
PRINTF_LIKE(2, 3) void buf_printf(struct buf *buf, const char *pattern, ...);
PRINTF_LIKE(2, 0) void buf_vprintf(struct buf *buf, const char *pattern, va_list args);

/* Both views are NUL-terminated. */
char *buf_cstr(struct buf *buf);
struct str buf_str(struct buf *buf);
