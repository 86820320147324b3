/* Reads a descriptor a line at a time, in memory bounded by the longest line. */
#pragma once

#include "base/buf.h"
#include "base/err.h"

/* Start one as `{ .fd = fd, .max_line_bytes = n, .buffer = { arena } }`. */
struct lines {
    int fd;
    size_t max_line_bytes;
    struct buf buffer;
    uint64_t stop_at; /* if not 0, how many bytes to read in all */

    size_t number;     /* of the last line returned, from 1 */
    bool unterminated; /* that line had no newline */
    bool too_long;     /* that line was cut at max_line_bytes; the rest of it is skipped */
    bool ended;
    int read_errno; /* not 0 if reading ended in an error */

    uint64_t bytes_read;
    size_t start, scanned;
    bool skipping;
};

/* The next line, without its LF or CRLF, valid until the next call. False at the end. */
bool lines_next(struct lines *lines, struct str *line);

/* For a poll loop: lines_fill reads once, and lines_take returns only lines that are already here. */
void lines_fill(struct lines *lines);
bool lines_take(struct lines *lines, struct str *line);
