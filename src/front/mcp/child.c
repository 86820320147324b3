#include "front/mcp/child.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "base/os/os.h"
#include "base/system/clock.h"
#include "base/system/file.h"
#include "base/system/process.h"
#include "base/text/text.h"
#include "command/frame.h"
#include "front/mcp/tools.h"

#define MAX_RESPONSE_BYTES (64 * MIB)
#define CANCEL_GRACE_MS 1000

static void notify_parent(void *context, struct str line)
{
    if (!frame_send_line(*(int *)context, FRAME_NOTIFICATION, line))
        raise(SIGTERM); /* nobody is waiting for the work any more */
}

NORETURN static void serve(struct mcp_request *request, mcp_handler *handler, int channel, pid_t server)
{
    setpgid(0, 0);
    os_die_with_parent(SIGTERM);
    if (getppid() != server) /* it died before the line above */
        _exit(EXIT_UNDECIDED);
    int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (nothing < 0 || dup2(nothing, STDIN_FILENO) < 0 || dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
        _exit(EXIT_UNDECIDED);
    request->sink = (struct mcp_sink){ notify_parent, &channel };
    _exit(frame_send(channel, FRAME_END, handler(request)) ? EXIT_DONE : EXIT_UNDECIDED);
}

bool child_start(struct child *child, struct mcp_request *request, mcp_handler *handler, struct err *err)
{
    int ends[2];
    if (!os_pipe(ends))
        return fail_errno(err, "cannot start the call");
    pid_t server = getpid(), pid = fork();
    fd_close(&ends[pid == 0 ? 0 : 1]);
    if (pid == 0)
        serve(request, handler, ends[1], server);
    if (pid < 0) {
        fd_close(&ends[0]);
        return fail_errno(err, "cannot start the call");
    }
    setpgid(pid, pid); /* here too, so that a cancellation cannot come first */
    *child = (struct child){ pid, { ends[0], MAX_RESPONSE_BYTES, { request->arena } } };
    return true;
}

static struct str failure(const struct mcp_request *request, const struct err *err)
{
    return json_line(request->arena, equal(request->method, "tools/call")
                                         ? mcp_tool_failure(request, err)
                                         : mcp_error(request, RPC_INTERNAL, "%s", err->message));
}

bool child_read(struct child *child, const struct mcp_request *request, struct str *response)
{
    struct err err;
    lines_fill(&child->output);
    for (struct str line; lines_take(&child->output, &line) && !child->output.unterminated;) {
        if (child->output.too_long) {
            child_kill(child);
            err_set(&err, ERR_TOO_LARGE, "the result is larger than %s; ask for less",
                    text_bytes(request->arena, MAX_RESPONSE_BYTES));
            *response = failure(request, &err);
            return true;
        }
        struct frame frame = frame_from_line(line);
        struct str with_newline = { frame.json.ptr, frame.json.len + 1 };
        if (frame.kind == FRAME_END) {
            *response = with_newline;
            child_kill(child);
            return true;
        }
        if (frame.kind == FRAME_NOTIFICATION)
            request->sink.send(request->sink.context, with_newline);
    }
    if (!child->output.ended)
        return false;
    err_set(&err, ERR_IO, "the call ended with status %d before it finished", child_kill(child));
    *response = failure(request, &err);
    return true;
}

void child_cancel(struct child *child)
{
    kill(-child->pid, SIGTERM);
    fd_close(&child->output.fd);
    child->kill_at_ms = clock_steady_ms() + CANCEL_GRACE_MS;
}

int child_kill(struct child *child)
{
    kill(-child->pid, SIGKILL);
    fd_close(&child->output.fd);
    return process_wait(child->pid);
}
