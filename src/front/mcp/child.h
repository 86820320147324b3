/* A request answered in a process of its own, which can crash or be stopped without harm to the server. */
#pragma once

#include <sys/types.h>

#include "base/system/lines.h"
#include "front/mcp/protocol.h"

typedef struct json *mcp_handler(struct mcp_request *request);

/* A zeroed one has not started. */
struct child {
    pid_t pid;
    struct lines output; /* poll its fd, which is -1 once nothing more is wanted */
    int64_t kill_at_ms;  /* set by child_cancel, on the steady clock */
};

/* The child leads a process group, reads nothing, and has our stderr as its stdout. */
MUST_USE bool child_start(struct child *child, struct mcp_request *request, mcp_handler *handler,
                          struct err *err);

/*
 * Reads what has arrived and passes notifications to the request's sink. True once the child is gone.
 * *response is then its response line, or else one that says how it ended.
 */
bool child_read(struct child *child, const struct mcp_request *request, struct str *response);

/* Asks the group to end. Call child_kill at kill_at_ms. */
void child_cancel(struct child *child);
/* Returns the exit code. */
int child_kill(struct child *child);
