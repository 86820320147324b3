#include "base/system/lines.h"

#include <errno.h>
#include <unistd.h>

#define READ_BYTES (64 * KIB)

void lines_fill(struct lines *lines)
{
    struct buf *buffer = &lines->buffer;
    if (lines->start) {
        buffer->len -= lines->start;
        memmove(buffer->ptr, buffer->ptr + lines->start, buffer->len);
        lines->start = 0;
    }
    size_t wanted = lines->stop_at ? (size_t)MIN(READ_BYTES, lines->stop_at - lines->bytes_read) : READ_BYTES;
    ssize_t got = read(lines->fd, buf_reserve(buffer, wanted), wanted);
    if (got > 0) {
        buffer->len += (size_t)got;
        lines->bytes_read += (size_t)got;
    } else if (got == 0 || errno != EINTR) {
        lines->read_errno = got ? errno : 0;
        lines->ended = true;
    }
}

bool lines_take(struct lines *lines, struct str *line)
{
    while (lines->start < lines->buffer.len) {
        struct str rest = { lines->buffer.ptr + lines->start, lines->buffer.len - lines->start };
        const char *newline = memchr(rest.ptr + lines->scanned, '\n', rest.len - lines->scanned);
        size_t len = newline ? (size_t)(newline - rest.ptr) : rest.len;
        if (!newline && !lines->ended && !lines->skipping && len <= lines->max_line_bytes) {
            lines->scanned = len;
            return false;
        }
        bool skipped = lines->skipping;
        lines->start += len + (newline != NULL);
        lines->scanned = 0;
        lines->skipping = !newline && !lines->ended;
        if (skipped)
            continue;
        lines->number++;
        lines->unterminated = !newline && lines->ended;
        lines->too_long = len > lines->max_line_bytes;
        len -= newline && len && rest.ptr[len - 1] == '\r';
        *line = str_slice(rest, 0, MIN(len, lines->max_line_bytes));
        return true;
    }
    return false;
}

bool lines_next(struct lines *lines, struct str *line)
{
    while (!lines_take(lines, line)) {
        if (lines->ended)
            return false;
        lines_fill(lines);
    }
    return true;
}
