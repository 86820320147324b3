#include "front/mcp/connection.h"

#include "base/system/clock.h"
#include "base/system/process.h"
#include "base/text/text.h"
#include "front/mcp/child.h"
#include "front/mcp/tools.h"

/* One received text. It lives until each request in it is answered or cancelled. */
struct delivery {
    struct arena arena;
    size_t bytes, holders;
    bool is_batch;
    struct buf responses; /* of a batch, which is answered as a whole */
};

/* A request that runs in a child, or waits its turn. */
struct task {
    struct task *next;
    struct delivery *delivery;
    struct mcp_request request;
    mcp_handler *handler;
    struct child child;
};

static struct json *acknowledge(struct mcp_request *request)
{
    return mcp_result(request, json_new_object(request->arena));
}

enum era { ANY_ERA, OLD_ERA, NEW_ERA };

static const struct method {
    const char *name;
    enum era era;
    mcp_handler *at_once, *in_child;
    struct json *(*on_watches)(struct watches *watches, const struct mcp_request *request);
} methods[] = {
    { "initialize", ANY_ERA, mcp_initialize },
    { "server/discover", NEW_ERA, mcp_discover },
    { "ping", OLD_ERA, acknowledge },
    { "logging/setLevel", OLD_ERA, acknowledge },
    { "tools/list", ANY_ERA, mcp_tools_list },
    { "tools/call", .in_child = mcp_tools_call },
    { "prompts/list", ANY_ERA, mcp_prompts_list },
    { "prompts/get", .in_child = mcp_prompts_get },
    { "resources/list", .in_child = mcp_resources_list },
    { "resources/templates/list", ANY_ERA, mcp_templates_list },
    { "resources/read", .in_child = mcp_resources_read },
    { "resources/subscribe", OLD_ERA, .on_watches = watches_subscribe },
    { "resources/unsubscribe", OLD_ERA, .on_watches = watches_unsubscribe },
    { "subscriptions/listen", NEW_ERA, .on_watches = watches_listen },
    { 0 },
};

static const struct method *find_method(const struct mcp_request *request)
{
    enum era era = request->revision >= MCP_2026_07_28 ? NEW_ERA : OLD_ERA;
    for (const struct method *method = methods; method->name; method++)
        if (equal(method->name, request->method) && (method->era == ANY_ERA || method->era == era))
            return method;
    return NULL;
}

static struct delivery *delivery_new(size_t bytes)
{
    struct arena arena = { 0 };
    struct delivery *delivery = ARENA_NEW(&arena, struct delivery);
    *delivery =
        (struct delivery){ .arena = arena, .bytes = bytes, .holders = 1, .responses = { &delivery->arena } };
    return delivery;
}

static void respond(struct connection *connection, struct delivery *delivery, struct str line)
{
    if (!delivery->is_batch) {
        connection->sink.send(connection->sink.context, line);
        return;
    }
    buf_putc(&delivery->responses, delivery->responses.len ? ',' : '[');
    buf_add(&delivery->responses, str_trim(line));
}

static void delivery_drop(struct connection *connection, struct delivery *delivery)
{
    if (--delivery->holders)
        return;
    if (delivery->responses.len) {
        buf_puts(&delivery->responses, "]\n");
        connection->sink.send(connection->sink.context, buf_str(&delivery->responses));
    }
    struct arena arena = delivery->arena;
    arena_release(&arena);
}

static void end_task(struct connection *connection, struct task **link)
{
    struct task *task = *link;
    *link = task->next;
    delivery_drop(connection, task->delivery);
}

static bool is_running(const struct task *task)
{
    return task->child.pid && !task->child.kill_at_ms;
}

static void start_waiting_tasks(struct connection *connection)
{
    size_t running = 0;
    for (struct task **link = &connection->tasks; *link && running < MCP_MAX_RUNNING;) {
        struct task *task = *link;
        struct err err;
        if (task->child.pid || child_start(&task->child, &task->request, task->handler, &err)) {
            running += is_running(task);
            link = &task->next;
            continue;
        }
        respond(connection, task->delivery,
                json_line(task->request.arena, mcp_error(&task->request, RPC_BUSY, "%s", err.message)));
        end_task(connection, link);
    }
}

/* NULL, or the refusal. */
static struct json *enqueue(struct connection *connection, struct delivery *delivery,
                            const struct mcp_request *request, mcp_handler *handler)
{
    size_t count = 0, bytes = 0;
    struct task **link = &connection->tasks;
    for (; *link; link = &(*link)->next, count++)
        bytes += (*link)->delivery == delivery ? 0 : (*link)->delivery->bytes;
    if (count >= MCP_MAX_PENDING || bytes >= MCP_MAX_PENDING_BYTES)
        return mcp_error(request, RPC_BUSY, "%zu calls are unanswered; wait for one and try again", count);
    *link = ARENA_NEW(&delivery->arena, struct task);
    **link = (struct task){ .next = NULL, .delivery = delivery, .request = *request, .handler = handler };
    delivery->holders++;
    return NULL;
}

static void cancel(struct connection *connection, const struct json *id)
{
    watches_cancel(&connection->watches, id);
    for (struct task **link = &connection->tasks; id && *link; link = &(*link)->next) {
        struct task *task = *link;
        if (task->child.kill_at_ms || !json_equal(task->request.id, id))
            continue;
        if (is_running(task))
            child_cancel(&task->child);
        else
            end_task(connection, link);
        return;
    }
}

static struct mcp_request new_request(const struct connection *connection, struct arena *arena)
{
    return (struct mcp_request){ .arena = arena,
                                 .server = connection->server,
                                 .sink = connection->sink,
                                 .revision = connection->revision };
}

/* The response, if one is due now. */
static struct json *handle(struct connection *connection, struct delivery *delivery,
                           const struct json *message)
{
    const char *name = json_get_cstr(message, "method");
    if (name && !json_get(message, "id")) {
        if (equal(name, "notifications/cancelled"))
            cancel(connection, json_path(message, "params.requestId"));
        return NULL;
    }
    if (!name && (json_get(message, "result") || json_get(message, "error")))
        return NULL; /* we ask nothing, and a response is never answered */

    struct mcp_request request = new_request(connection, &delivery->arena);
    struct json *response = mcp_request_read(&request, message);
    if (response)
        return response;
    const struct method *method = find_method(&request);
    if (!method)
        return mcp_error(&request, RPC_NO_METHOD, "MCP %s has no method '%.200s' here",
                         revision_names[request.revision], request.method);
    if (method->in_child)
        return enqueue(connection, delivery, &request, method->in_child);
    response =
        method->at_once ? method->at_once(&request) : method->on_watches(&connection->watches, &request);
    if (method->at_once == mcp_initialize)
        connection->revision = request.revision;
    return response;
}

static void refuse(struct connection *connection, enum rpc_code code, const char *reason)
{
    AUTO(arena_release) struct arena scratch = { 0 };
    struct mcp_request request = new_request(connection, &scratch);
    mcp_send(connection->sink, mcp_error(&request, code, "%s", reason));
}

void connection_refuse_size(struct connection *connection)
{
    AUTO(arena_release) struct arena scratch = { 0 };
    refuse(connection, RPC_INVALID_REQUEST,
           format(&scratch, "a message is larger than the limit of %s",
                  text_bytes(&scratch, MCP_MAX_MESSAGE_BYTES)));
}

void connection_receive(struct connection *connection, struct str text)
{
    struct delivery *delivery = delivery_new(text.len);
    struct json *message = NULL;
    struct err err;
    if (!json_parse(&delivery->arena, text, &message, &err)) {
        refuse(connection, RPC_PARSE, err.message);
    } else if (json_is(message, JSON_ARRAY) && (connection->revision != MCP_2025_03_26 || !message->count ||
                                                message->count > MCP_MAX_PENDING)) {
        refuse(
            connection, RPC_INVALID_REQUEST,
            format(&delivery->arena, "a batch needs MCP 2025-03-26, and 1 to %d messages", MCP_MAX_PENDING));
    } else {
        delivery->is_batch = json_is(message, JSON_ARRAY);
        for (size_t i = 0; i < (delivery->is_batch ? message->count : 1); i++) {
            struct json *response =
                handle(connection, delivery, delivery->is_batch ? json_at(message, i) : message);
            if (response)
                respond(connection, delivery, json_line(&delivery->arena, response));
        }
    }
    delivery_drop(connection, delivery);
    start_waiting_tasks(connection);
}

size_t connection_poll_set(const struct connection *connection, struct pollfd *fds, int *timeout_ms)
{
    size_t count = 0;
    int64_t wake_ms = connection->watches.first ? connection->watches.due_ms : INT64_MAX;
    for (const struct task *task = connection->tasks; task; task = task->next) {
        if (is_running(task))
            fds[count++] = (struct pollfd){ task->child.output.fd, POLLIN, 0 };
        else if (task->child.kill_at_ms)
            wake_ms = MIN(wake_ms, task->child.kill_at_ms);
    }
    int64_t now_ms = clock_steady_ms();
    *timeout_ms = wake_ms == INT64_MAX ? -1 : (int)MAX(wake_ms - now_ms, 0);
    return count;
}

void connection_step(struct connection *connection, const struct pollfd *fds, size_t count)
{
    size_t next_fd = 0;
    for (struct task **link = &connection->tasks; *link;) {
        struct task *task = *link;
        struct str response;
        if (is_running(task) && next_fd < count && fds[next_fd++].revents &&
            child_read(&task->child, &task->request, &response)) {
            respond(connection, task->delivery, response);
            end_task(connection, link);
        } else if (task->child.kill_at_ms && clock_steady_ms() >= task->child.kill_at_ms) {
            child_kill(&task->child);
            end_task(connection, link);
        } else {
            link = &task->next;
        }
    }
    start_waiting_tasks(connection);
    watches_check(&connection->watches, connection->server, connection->sink);
}

struct connection connection_open(const struct mcp_server *server, struct mcp_sink sink)
{
    return (struct connection){ server, sink, MCP_2025_11_25 };
}

void connection_close(struct connection *connection)
{
    for (struct task *task = connection->tasks; task; task = task->next)
        if (is_running(task))
            child_cancel(&task->child);
    while (connection->tasks) {
        struct child *child = &connection->tasks->child;
        int64_t left_ms = child->kill_at_ms - clock_steady_ms();
        if (child->pid)
            process_stop(child->pid, (int)MAX(left_ms, 0));
        end_task(connection, &connection->tasks);
    }
    watches_release(&connection->watches);
}
