/*
 * The framing between Telos's own processes: workers, the browser's keeper and the MCP server's children.
 * A frame is one line: a word for its kind, a space, and compact JSON. The word lets a reader pass a frame
 * on, or choose where to keep it, without parsing it.
 */
#pragma once

#include "formats/json.h"

enum frame_kind {
    FRAME_CALL, /* the work to do */
    FRAME_PROGRESS,
    FRAME_OUTPUT,
    FRAME_PARTIAL,
    FRAME_NOTIFICATION, /* of MCP, ready for the client */
    FRAME_END,          /* the answer, after which nothing follows */
    FRAME_UNKNOWN,      /* a line that is no frame */
};

struct frame {
    enum frame_kind kind;
    struct str json; /* borrowed from the line */
};

struct frame frame_from_line(struct str line);

/* Both are false if the other process is gone. The second takes what json_line made. */
bool frame_send(int fd, enum frame_kind kind, const struct json *value);
bool frame_send_line(int fd, enum frame_kind kind, struct str line);
