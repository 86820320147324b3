#include "base/buf.h"

void buf_grow(struct buf *buf, size_t more)
{
    size_t capacity = MAX(MAX(buf->capacity * 2, 64), buf->len + more + 1);
    buf->ptr = arena_grow(buf->arena, buf->ptr, buf->capacity, capacity);
    buf->capacity = capacity;
}

void buf_repeat(struct buf *buf, char c, size_t count)
{
    memset(buf_reserve(buf, count), c, count);
    buf->len += count;
}

void buf_vprintf(struct buf *buf, const char *pattern, va_list args)
{
    va_list again;
    va_copy(again, args);
    char *end = buf_reserve(buf, 32);
    size_t room = buf->capacity - buf->len;
    int written = vsnprintf(end, room, pattern, args);
    if (written < 0)
        BUG("a format failed");
    if ((size_t)written >= room)
        vsnprintf(buf_reserve(buf, (size_t)written), (size_t)written + 1, pattern, again);
    buf->len += (size_t)written;
    va_end(again);
}

void buf_printf(struct buf *buf, const char *pattern, ...)
{
    va_list args;
    va_start(args, pattern);
    buf_vprintf(buf, pattern, args);
    va_end(args);
}

char *buf_cstr(struct buf *buf)
{
    *buf_reserve(buf, 0) = '\0';
    return buf->ptr;
}

struct str buf_str(struct buf *buf)
{
    return (struct str){ buf_cstr(buf), buf->len };
}
