#include "command/frame.h"

#include "base/system/file.h"

static const char *const frame_words[FRAME_UNKNOWN] = {
    [FRAME_CALL] = "call ",       [FRAME_PROGRESS] = "progress ",         [FRAME_OUTPUT] = "output ",
    [FRAME_PARTIAL] = "partial ", [FRAME_NOTIFICATION] = "notification ", [FRAME_END] = "end ",
};

struct frame frame_from_line(struct str line)
{
    for (enum frame_kind kind = 0; kind < FRAME_UNKNOWN; kind++)
        if (str_skip(&line, str_of(frame_words[kind])))
            return (struct frame){ kind, line };
    return (struct frame){ FRAME_UNKNOWN, line };
}

bool frame_send(int fd, enum frame_kind kind, const struct json *value)
{
    AUTO(arena_release) struct arena scratch = { 0 };
    struct buf frame = { &scratch };
    buf_add(&frame, str_of(frame_words[kind]));
    json_write(&frame, value, JSON_COMPACT);
    buf_putc(&frame, '\n');
    return fd_write_all(fd, buf_str(&frame));
}

bool frame_send_line(int fd, enum frame_kind kind, struct str line)
{
    return fd_write_all(fd, str_of(frame_words[kind])) && fd_write_all(fd, line);
}
