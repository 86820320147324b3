#include "base/worker.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "base/dirs.h"
#include "base/file.h"
#include "base/lines.h"
#include "base/os/os.h"
#include "base/process.h"

#define CHANNEL_FD 3
#define MAX_MESSAGE_BYTES (1024 * MIB)

static struct json *request_of(const struct call *call)
{
    struct json *request = json_new_object(call->arena);
    json_set_cstr(request, "version", TELOS_VERSION);
    json_set_cstr(request, "command", call->command->name);
    json_set(request, "args", call->args);
    json_set_bool(request, "from_agent", call->from_agent);
    json_set_cstr(request, "host_session", call->host_session);
    json_set_cstr(request, "client", call->client);
    json_set_cstr(request, "session", call->session);
    json_set_cstr(request, "project_root", call->project_root);
    json_set_int(request, "started_ms", call->started_ms);
    return request;
}

static void relay(struct call *call, const struct json *message)
{
    if (json_get(message, "done"))
        call_progress(call, json_get_int(message, "done", 0), json_get_int(message, "total", 0),
                      json_get_cstr(message, "message"));
    else if (json_get(message, "output"))
        call_output(call, json_get_str(message, "output"));
    else
        call_partial(call, json_get(message, "partial"));
}

/* The message that ends the call, or NULL if the worker ended without one. */
static struct json *await_end(struct call *call, int channel)
{
    struct lines lines = { channel, MAX_MESSAGE_BYTES, { call->arena } };
    AUTO(arena_release) struct arena scratch = { 0 };
    for (struct str line; lines_next(&lines, &line); arena_reset(&scratch)) {
        bool last = str_starts(line, STR("{\"exit_status\""));
        struct json *message = NULL;
        if (!json_parse(last ? call->arena : &scratch, line, &message, NULL) || last)
            return message;
        relay(call, message);
    }
    return NULL;
}

/* The worker stays in our process group, so that it shares the terminal and its signals. */
static bool rejoin_group(void *context, struct err *err)
{
    (void)err;
    setpgid(0, *(pid_t *)context);
    return true;
}

bool worker_call(struct call *call, struct err *err)
{
    const char *program =
        format(call->arena, "%s/libexec/telos/telos-%s", prefix_dir(call->arena), call->command->worker);
    int ends[2];
    if (!os_socket_pair(ends))
        return fail_errno(err, "cannot run %s", program);
    AUTO(fd_close) int channel = ends[0];
    pid_t pid = 0, group = getpgrp();
    struct process process = { LIST(program), .before_exec = rejoin_group, .context = &group };
    bool started =
        process_start(&process, (int[]){ STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO, ends[1] }, 4, &pid, err);
    fd_close(&ends[1]);
    if (!started)
        return fail_in(err, "this installation is incomplete; install Telos again");

    void (*old)(int) = signal(SIGPIPE, SIG_IGN);
    bool sent = fd_write_all(channel, json_line(call->arena, request_of(call)));
    signal(SIGPIPE, old);
    struct json *end = sent ? await_end(call, channel) : NULL;
    fd_close(&channel);
    int exit_code = process_wait(pid);
    if (!end || exit_code)
        return fail(err, ERR_IO, "%s ended with status %d before it finished", program, exit_code);
    if (!json_get(end, "result"))
        return fail(err, (enum err_code)json_get_int(end, "code", ERR_IO), "%s",
                    json_get_or(end, "error", ""));
    call->result = json_get(end, "result");
    call->exit_status = (int)json_get_int(end, "exit_status", EXIT_UNDECIDED);
    return true;
}

static void send_member(const char *key, const struct json *value, struct json *message)
{
    json_set(message, key, value);
    if (!fd_write_all(CHANNEL_FD, json_line(message->arena, message)))
        _exit(EXIT_UNDECIDED); /* nobody is waiting for the work any more */
}

static void send_progress(struct call *call, int64_t done, int64_t total, const char *text)
{
    (void)call;
    AUTO(arena_release) struct arena scratch = { 0 };
    struct json *message = json_new_object(&scratch);
    json_set_int(message, "total", total);
    json_set_cstr(message, "message", text);
    send_member("done", json_new_int(&scratch, done), message);
}

static void send_output(struct call *call, struct str bytes)
{
    (void)call;
    AUTO(arena_release) struct arena scratch = { 0 };
    send_member("output", json_new_str(&scratch, bytes), json_new_object(&scratch));
}

static void send_partial(struct call *call, const struct json *result)
{
    (void)call;
    AUTO(arena_release) struct arena scratch = { 0 };
    send_member("partial", result, json_new_object(&scratch));
}

static bool serve(struct call *call, const struct json *request, struct err *err)
{
    call->command = command_find(call->table, json_get_cstr(request, "command"));
    if (!call->command || !call->command->run || !equal(json_get_cstr(request, "version"), TELOS_VERSION))
        return fail(err, ERR_UNAVAILABLE,
                    "telos and its worker are of different versions; restart or reinstall it");
    call->args = json_get(request, "args");
    call->from_agent = json_get_true(request, "from_agent");
    call->host_session = json_get_cstr(request, "host_session");
    call->client = json_get_cstr(request, "client");
    call->session = json_get_cstr(request, "session");
    call->project_root = json_get_cstr(request, "project_root");
    call->started_ms = json_get_int(request, "started_ms", 0);
    call->result = call_new_result(call, call->arena);
    return call->command->run(call, err);
}

int worker_main(const struct command *area)
{
    AUTO(arena_release) struct arena arena = { 0 };
    struct lines lines = { CHANNEL_FD, MAX_MESSAGE_BYTES, { &arena } };
    struct str line;
    struct json *request = NULL;
    if (fcntl(CHANNEL_FD, F_SETFD, FD_CLOEXEC) != 0 || !lines_next(&lines, &line) ||
        !json_parse(&arena, line, &request, NULL)) {
        fputs("This program is a part of telos, which runs it when needed.\n", stderr);
        return EXIT_UNDECIDED;
    }
    struct call call = { .arena = &arena,
                         .table = (const struct command *const[]){ area, NULL },
                         .listener = { send_progress, send_output, send_partial } };
    struct err err = { 0 };
    bool done = serve(&call, request, &err);

    struct json *end = json_new_object(&arena);
    json_set_int(end, "exit_status", call.exit_status);
    json_set_int(end, "code", err.code);
    send_member(done ? "result" : "error", done ? call.result : json_new_cstr(&arena, err.message), end);
    return 0;
}
