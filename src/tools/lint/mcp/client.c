#include "tools/lint/mcp/client.h"

#include <poll.h>
#include <signal.h>

#include "base/os/os.h"
#include "base/system/dirs.h"
#include "base/system/file.h"
#include "base/system/lines.h"
#include "base/system/process.h"
#include "base/text/regex.h"
#include "base/text/text.h"
#include "command/mcp.h"
#include "secrets/redact.h"
#include "tools/reach/net/http.h"

#define HANDSHAKE_REVISION "2025-11-25"
#define STATELESS_REVISION "2026-07-28"
#define MAX_PAGES 1000
#define MAX_TALK_BYTES (64 * MIB)
#define STOP_GRACE_MS 500
#define QUOTED_BYTES 200

struct link {
    struct arena *arena;
    struct server *server;
    int64_t deadline_ms, last_id;
    pid_t pid;
    int input;
    struct lines output, errors;
    const char *last_error_line;
    struct http *http;
    struct strings headers;
};

static void link_close(struct link *link)
{
    fd_close(&link->input);
    fd_close(&link->output.fd);
    fd_close(&link->errors.fd);
    if (link->pid)
        process_stop(link->pid, STOP_GRACE_MS);
    http_close(&link->http);
}

/* Fills in ${NAME}, ${env:NAME} and ${NAME:-default}, as hosts do. */
static const char *expanded(struct arena *arena, const struct json *value)
{
    struct regex *variable = regex_literal(arena, "(?s)(.*?)\\$\\{(?:env:)?(\\w+)(?::-([^}]*))?\\}");
    struct buf out = { arena };
    struct str rest = json_cstr(value) ? json_str(value) : json_dump(arena, value, JSON_COMPACT);
    for (; regex_find(variable, rest, 0); rest = str_from(rest, regex_group(variable, 0).len)) {
        const char *set = env_value(str_dup(arena, regex_group(variable, 2)));
        buf_add(&out, regex_group(variable, 1));
        buf_add(&out, set ? str_of(set) : regex_group(variable, 3));
    }
    buf_add(&out, rest);
    return buf_cstr(&out);
}

static bool start_program(struct link *link, struct err *err)
{
    struct arena *arena = link->arena;
    const struct json *entry = link->server->entry;
    struct strings argv = { 0 }, env = { 0 };
    if (!json_get_cstr(entry, "command"))
        return fail(err, ERR_INPUT, "its entry has neither a command nor a url");
    strings_add(arena, &argv, expanded(arena, json_get(entry, "command")));
    JSON_EACH (word, json_get(entry, "args"))
        strings_add(arena, &argv, expanded(arena, word));
    JSON_EACH_MEMBER (variable, json_get(entry, "env"))
        strings_add(arena, &env, format(arena, "%s=%s", variable->key.ptr, expanded(arena, variable->value)));
    int ends[3][2] = { { -1, -1 }, { -1, -1 }, { -1, -1 } };
    bool started =
        (os_pipe(ends[0]) && os_pipe(ends[1]) && os_pipe(ends[2])) || fail_errno(err, "cannot make a pipe");
    started =
        started && process_start(&(struct process){ argv.items, json_get_cstr(entry, "cwd"), env.items },
                                 (int[]){ ends[0][0], ends[1][1], ends[2][1] }, 3, &link->pid, err);
    link->input = ends[0][1];
    link->output =
        (struct lines){ .fd = ends[1][0], .max_line_bytes = MCP_MAX_MESSAGE_BYTES, .buffer = { arena } };
    link->errors = (struct lines){ .fd = ends[2][0], .max_line_bytes = 4 * KIB, .buffer = { arena } };
    fd_close(&ends[0][0]);
    fd_close(&ends[1][1]);
    fd_close(&ends[2][1]);
    link->pid = started ? link->pid : 0;
    return started;
}

static const char *quoted(struct arena *arena, struct str text)
{
    return text_shorten(arena, redact(arena, text), QUOTED_BYTES);
}

/* The message in `text` if it answers the last request. */
static struct json *answer_in(struct link *link, struct str text)
{
    struct json *message = NULL;
    if (!str_trim(text).len)
        return NULL;
    if ((!json_parse(link->arena, text, &message, NULL) ||
         !equal(json_get_cstr(message, "jsonrpc"), "2.0")) &&
        !link->server->stray_output)
        link->server->stray_output = quoted(link->arena, text);
    return !json_get(message, "method") && json_get_int(message, "id", -1) == link->last_id ? message : NULL;
}

static bool await_answer(struct link *link, struct json **answer, struct err *err)
{
    for (struct str line; link->output.bytes_read + link->errors.bytes_read < MAX_TALK_BYTES;) {
        while (lines_take(&link->errors, &line))
            link->last_error_line = str_trim(line).len ? quoted(link->arena, line) : link->last_error_line;
        while (lines_take(&link->output, &line)) {
            if (link->output.too_long)
                return fail(err, ERR_TOO_LARGE, "it printed a line of more than %s",
                            text_bytes(link->arena, MCP_MAX_MESSAGE_BYTES));
            if ((*answer = answer_in(link, line)))
                return true;
        }
        struct pollfd waiting[] = { { link->output.ended ? -1 : link->output.fd, POLLIN },
                                    { link->errors.ended ? -1 : link->errors.fd, POLLIN } };
        int64_t left_ms = link->deadline_ms - clock_steady_ms();
        if (link->output.ended && (link->errors.ended || left_ms <= 0))
            return fail(err, ERR_IO, "it ended without an answer: %s",
                        link->last_error_line ? link->last_error_line : "it printed no error");
        if (left_ms <= 0)
            return fail(err, ERR_TIMEOUT,
                        "it did not answer in time; a slow server needs a longer --timeout");
        poll(waiting, 2, (int)left_ms);
        if (waiting[0].revents)
            lines_fill(&link->output);
        if (waiting[1].revents)
            lines_fill(&link->errors);
    }
    return fail(err, ERR_TOO_LARGE, "it printed more than %s", text_bytes(link->arena, MAX_TALK_BYTES));
}

static bool post(struct link *link, const struct json *message, struct json **answer, struct err *err)
{
    struct arena *arena = link->arena;
    const char *revision = link->server->revision;
    struct http_request request = {
        .url = expanded(arena, json_get(link->server->entry, "url")),
        .headers = LIST("Content-Type: application/json", "Accept: application/json, text/event-stream",
                        format(arena, "Mcp-Method: %s", json_get_cstr(message, "method")),
                        revision ? format(arena, "MCP-Protocol-Version: %s", revision) : NULL),
        .credentials = link->headers.items,
        .post = json_line(arena, message),
        .timeout_ms = MAX(link->deadline_ms - clock_steady_ms(), 1),
        .owner_named = true
    };
    struct http_response response;
    if (!http_fetch(link->http, arena, &request, &response, err))
        return false;
    if (equal(json_get_cstr(message, "method"), "initialize") && json_get(response.headers, "mcp-session-id"))
        strings_add(arena, &link->headers,
                    format(arena, "Mcp-Session-Id: %s", json_get_cstr(response.headers, "mcp-session-id")));
    const char *type = json_get_cstr(response.headers, "content-type");
    if (starts_with(type, "application/json") && json_get(message, "id"))
        *answer = answer_in(link, response.body);
    for (struct str line;
         starts_with(type, "text/event-stream") && !*answer && str_next_line(&response.body, &line);)
        *answer = str_skip(&line, STR("data:")) ? answer_in(link, line) : NULL;
    return *answer || !json_get(message, "id") ||
           (http_expect_success(&response, err) && fail(err, ERR_INPUT, "its response holds no answer"));
}

/* Without `result` it is a notification. An error that the server gives is ERR_DENIED. */
static bool send_request(struct link *link, const char *method, struct json *params, struct json **result,
                         struct err *err)
{
    struct json *message = json_new_object(link->arena), *answer = NULL;
    json_set_cstr(message, "jsonrpc", "2.0");
    if (result)
        json_set_int(message, "id", ++link->last_id);
    json_set_cstr(message, "method", method);
    json_set(message, "params", params);
    if (equal(link->server->revision, STATELESS_REVISION)) {
        struct json *meta = json_set_object(params, "_meta");
        json_set_cstr(meta, MCP_META "protocolVersion", STATELESS_REVISION);
        json_set_object(meta, MCP_META "clientCapabilities");
    }
    if (!link->http)
        fd_write_all(link->input, json_line(link->arena, message)); /* if it has ended, its output says why */
    if (link->http ? !post(link, message, &answer, err) : result && !await_answer(link, &answer, err))
        return fail_in(err, "%s", method);
    if (result && !json_is(*result = json_get(answer, "result"), JSON_OBJECT))
        return fail(err, ERR_DENIED, "%s: it answered %s", method,
                    quoted(link->arena, json_dump(link->arena, answer, JSON_COMPACT)));
    return true;
}

static bool greet(struct link *link, struct err *err)
{
    struct server *server = link->server;
    struct json *params = json_new_object(link->arena), *client = json_set_object(params, "clientInfo"),
                *result = NULL;
    json_set_cstr(client, "name", "telos");
    json_set_cstr(client, "version", TELOS_VERSION);
    json_set_cstr(params, "protocolVersion", HANDSHAKE_REVISION);
    json_set_object(params, "capabilities");
    if (send_request(link, "initialize", params, &result, err)) {
        server->greeting = result;
        server->revision = json_get_cstr(result, "protocolVersion");
        return send_request(link, "notifications/initialized", json_new_object(link->arena), NULL, err);
    }
    server->revision = STATELESS_REVISION;
    if (err->code != ERR_DENIED ||
        !send_request(link, "server/discover", json_new_object(link->arena), &result, NULL))
        return false;
    server->greeting = result;
    return true;
}

static bool list_tools(struct link *link, struct err *err)
{
    struct json *params = json_new_object(link->arena), *result = NULL;
    for (int page = 0; page < MAX_PAGES; page++) {
        if (!send_request(link, "tools/list", params, &result, err))
            return err->code == ERR_DENIED && !json_path(link->server->greeting, "capabilities.tools");
        if (!json_is(json_get(result, "tools"), JSON_ARRAY))
            return fail(err, ERR_INPUT, "tools/list: its result has no array of tools");
        JSON_EACH (tool, json_get(result, "tools"))
            json_push(link->server->tools, tool);
        if (link->server->tools->count > SERVER_MAX_TOOLS)
            break;
        if (!json_get_str(result, "nextCursor").len)
            return true;
        json_set(params, "cursor", json_get(result, "nextCursor"));
    }
    return fail(err, ERR_TOO_LARGE, "its list of tools goes on past %d pages or %d tools", MAX_PAGES,
                SERVER_MAX_TOOLS);
}

bool server_ask(struct call *call, struct server *server, struct err *err)
{
    struct arena *arena = call->arena;
    int64_t started_ms = clock_steady_ms();
    AUTO(link_close)
    struct link link = { .arena = arena,
                         .server = server,
                         .deadline_ms = started_ms + arg_int(call, "timeout") * SECOND_MS,
                         .input = -1,
                         .output.fd = -1,
                         .errors.fd = -1 };
    server->tools = json_new_array(arena);
    JSON_EACH_MEMBER (header, json_get(server->entry, "headers"))
        strings_add(arena, &link.headers,
                    format(arena, "%s: %s", header->key.ptr, expanded(arena, header->value)));
    if (!(json_get(server->entry, "url") ? http_open(call, "doctor.mcp", &link.http, err)
                                         : start_program(&link, err)))
        return false;
    void (*old)(int) = signal(SIGPIPE, SIG_IGN);
    bool answered = greet(&link, err) && list_tools(&link, err);
    signal(SIGPIPE, old);
    server->duration_ms = clock_steady_ms() - started_ms;
    return answered;
}
