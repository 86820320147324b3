/* MCP over Streamable HTTP. Each POST is a connection of its own, so its answers cannot reach another. */
#include "base/crypto.h"
#include "base/system/clock.h"
#include "base/system/dirs.h"
#include "front/mcp/connection.h"
#include "front/serve/handlers.h"
#include "front/serve/mcp_headers.h"
#include "front/table.h"

#define ENDPOINT "/mcp"
#define SESSION_HEADER "Mcp-Session-Id"
#define TOKEN_VARIABLE "TELOS_MCP_TOKEN"
#define MAX_SESSIONS 1024
#define ID_BYTES 16

/* A client of the older era. Its connection holds the revision and the subscriptions. */
struct http_session {
    char id[2 * ID_BYTES + 1]; /* empty: a free place */
    int64_t used_ms;
    struct connection connection;
    struct exchange *stream; /* its GET, if one is open */
    struct post *asking;     /* takes what the connection answers at once */
};

struct post {
    struct post *next;
    struct exchange *exchange;
    struct mcp_server server;
    struct connection connection;
    const char *session_id; /* NULL: stateless */
    const struct json *id;
    struct str response; /* kept back while it may be all that there is to send */
    size_t first_fd, fd_count;
};

struct transport {
    struct mcp_server server;
    struct http_session *sessions;
    struct post *posts;
};

#define SESSION_EACH(session, transport)                       \
    for (struct http_session *session = (transport)->sessions; \
         session < (transport)->sessions + MAX_SESSIONS; session++)

static void send_to_post(void *context, struct str line)
{
    struct post *post = context;
    if (post->exchange->streaming || str_starts(line, STR("{\"jsonrpc\":\"2.0\",\"method\"")))
        httpd_send_event(post->exchange, line);
    else
        post->response = (struct str){ str_dup(&post->exchange->arena, line), line.len };
}

static void send_to_session(void *context, struct str line)
{
    struct http_session *session = context;
    if (session->asking)
        send_to_post(session->asking, line);
    else if (session->stream)
        httpd_send_event(session->stream, line);
}

static void refuse(struct exchange *exchange, unsigned status, const struct json *id, enum rpc_code code,
                   const char *reason)
{
    struct mcp_request request = { &exchange->arena, .id = id };
    httpd_reply(exchange, status, "application/json",
                json_line(request.arena, mcp_error(&request, code, "%s", reason)));
}

static void cancel(struct post *post, const struct json *id)
{
    AUTO(arena_release) struct arena scratch = { 0 };
    struct json *message = json_new_object(&scratch);
    json_set_cstr(message, "method", "notifications/cancelled");
    json_set(json_set_object(message, "params"), "requestId", id);
    connection_receive(&post->connection, json_line(&scratch, message));
}

static void end_stream(struct http_session *session)
{
    if (session->stream)
        httpd_end(session->stream);
    session->stream = NULL;
}

static void end_session(struct transport *transport, struct http_session *session)
{
    for (struct post *post = transport->posts; post; post = post->next)
        if (equal(post->session_id, session->id))
            cancel(post, post->id);
    end_stream(session);
    connection_close(&session->connection);
    *session = (struct http_session){ 0 };
}

/* When all places are taken, the session that was idle longest gives way. */
static struct http_session *open_session(struct transport *transport, struct exchange *exchange)
{
    struct http_session *oldest = transport->sessions;
    SESSION_EACH(session, transport)
    oldest = session->used_ms < oldest->used_ms ? session : oldest;
    end_session(transport, oldest);
    snprintf(oldest->id, sizeof oldest->id, "%s", random_id(&exchange->arena, "", ID_BYTES));
    oldest->used_ms = clock_now_ms();
    oldest->connection = connection_open(&transport->server, (struct mcp_sink){ send_to_session, oldest });
    httpd_set_header(exchange, SESSION_HEADER, oldest->id);
    return oldest;
}

/* NULL once the request is refused. */
static struct http_session *find_session(struct transport *transport, struct exchange *exchange,
                                         const struct json *id)
{
    const char *wanted = httpd_header(exchange, SESSION_HEADER),
               *revision = httpd_header(exchange, "MCP-Protocol-Version");
    if (revision && list_index(revision_names, revision) < 0) {
        refuse(exchange, 400, id, RPC_INVALID_REQUEST, "unsupported MCP-Protocol-Version");
        return NULL;
    }
    SESSION_EACH(session, transport)
    if (*session->id && equal(session->id, wanted)) {
        session->used_ms = clock_now_ms();
        return session;
    }
    refuse(exchange, wanted ? 404 : 400, id, RPC_INVALID_REQUEST,
           wanted ? "that session has ended; initialize again"
                  : "send initialize first, and then its " SESSION_HEADER);
    return NULL;
}

static struct post *open_post(struct transport *transport, struct exchange *exchange, const struct json *id,
                              const struct http_session *session)
{
    struct post *post = ARENA_NEW(&exchange->arena, struct post);
    *post = (struct post){
        .next = transport->posts, .exchange = exchange, .server = transport->server, .id = id
    };
    post->connection = connection_open(&post->server, (struct mcp_sink){ send_to_post, post });
    post->connection.revision = session ? session->connection.revision : MCP_2026_07_28;
    if (session) {
        post->session_id = str_dup(&exchange->arena, str_of(session->id));
        post->server.client = format(&exchange->arena, "mcp-%.16s", sha256_of(str_of(session->id)).hex);
    }
    transport->posts = post;
    return post;
}

static void receive_in_session(struct transport *transport, struct http_session *session, struct post *post,
                               const char *method)
{
    struct str text = buf_str(&post->exchange->body);
    if (among(method, "initialize resources/subscribe resources/unsubscribe")) {
        session->asking = post;
        connection_receive(&session->connection, text);
        session->asking = NULL;
    } else if (equal(method, "notifications/cancelled") && !post->id) {
        for (struct post *other = transport->posts; other; other = other->next)
            if (equal(other->session_id, session->id))
                connection_receive(&other->connection, text);
    } else {
        connection_receive(&post->connection, text);
    }
}

static void receive_stateless(struct transport *transport, struct exchange *exchange,
                              const struct json *message)
{
    const struct json *id = json_get(message, "id");
    const char *fault = mcp_header_fault(exchange, message);
    if (fault)
        refuse(exchange, 400, id, RPC_HEADER_MISMATCH, fault);
    else if (equal(json_get_cstr(message, "method"), "initialize"))
        refuse(exchange, 404, id, RPC_NO_METHOD, "this revision has no initialize; use server/discover");
    else if (id && !json_path(message, "params._meta"))
        refuse(exchange, 400, id, RPC_INVALID_PARAMS, "params._meta must state the version and capabilities");
    else
        connection_receive(&open_post(transport, exchange, id, NULL)->connection, buf_str(&exchange->body));
}

static void receive(struct transport *transport, struct exchange *exchange)
{
    struct json *message = NULL;
    struct err err;
    if (!str_starts_nocase(str_of(httpd_header(exchange, "Content-Type")), STR("application/json"))) {
        refuse(exchange, 415, NULL, RPC_INVALID_REQUEST, "Content-Type must be application/json");
    } else if (!json_parse(&exchange->arena, buf_str(&exchange->body), &message, &err)) {
        refuse(exchange, 400, NULL, RPC_PARSE, err.message);
    } else if (mcp_is_stateless(exchange, message)) {
        receive_stateless(transport, exchange, message);
    } else {
        const char *method = json_get_cstr(message, "method");
        const struct json *id = json_get(message, "id");
        struct http_session *session = equal(method, "initialize") ? open_session(transport, exchange)
                                                                   : find_session(transport, exchange, id);
        if (session)
            receive_in_session(transport, session, open_post(transport, exchange, id, session), method);
    }
}

static void handle(void *context, struct exchange *exchange)
{
    struct transport *transport = context;
    struct http_session *session = NULL;
    if (!equal(exchange->path, ENDPOINT)) {
        httpd_refuse(exchange, 404, "The MCP endpoint is " ENDPOINT ".\n");
    } else if (equal(exchange->method, "POST")) {
        receive(transport, exchange);
    } else if (!among(exchange->method, "GET DELETE") || !httpd_header(exchange, SESSION_HEADER)) {
        httpd_set_header(exchange, "Allow", "POST");
        httpd_refuse(exchange, 405, "Send each message as a POST.\n");
    } else if ((session = find_session(transport, exchange, NULL)) && equal(exchange->method, "DELETE")) {
        end_session(transport, session);
        httpd_reply(exchange, 204, NULL, STR(""));
    } else if (session) {
        end_stream(session);
        session->stream = exchange;
        httpd_send_event(exchange, STR(""));
    }
}

static void finish(struct post *post)
{
    struct exchange *exchange = post->exchange;
    connection_close(&post->connection);
    if (!exchange->streaming && post->response.len) {
        httpd_reply(exchange, mcp_http_status(&exchange->arena, post->response, !post->session_id),
                    "application/json", post->response);
    } else if (!exchange->streaming && !post->id) {
        httpd_reply(exchange, 202, NULL, STR(""));
    } else {
        httpd_send_event(exchange, post->response);
        httpd_end(exchange);
    }
}

static void finish_posts(struct transport *transport)
{
    for (struct post **at = &transport->posts; *at;) {
        struct post *post = *at;
        /* Hanging up is how the newer era cancels. In the older one, the work goes on. */
        if (post->exchange->client_gone && !post->session_id)
            cancel(post, post->id);
        if (post->connection.tasks ||
            (post->connection.watches.first && !post->exchange->client_gone && post->exchange->streaming)) {
            at = &post->next;
            continue;
        }
        *at = post->next;
        finish(post);
    }
}

static size_t add_fds(const struct connection *connection, struct arena *arena, struct poll_set *fds,
                      int *timeout_ms)
{
    struct pollfd own[MCP_MAX_RUNNING];
    int own_ms = -1;
    size_t count = connection_poll_set(connection, own, &own_ms);
    for (size_t i = 0; i < count; i++)
        VEC_PUSH(arena, fds, own[i]);
    if (own_ms >= 0 && (*timeout_ms < 0 || own_ms < *timeout_ms))
        *timeout_ms = own_ms;
    return count;
}

static void serve_once(struct transport *transport, struct httpd *httpd)
{
    AUTO(arena_release) struct arena scratch = { 0 };
    struct poll_set fds = { 0 };
    int timeout_ms = -1;
    for (struct post *post = transport->posts; post; post = post->next) {
        post->first_fd = fds.count;
        post->fd_count = add_fds(&post->connection, &scratch, &fds, &timeout_ms);
    }
    SESSION_EACH(session, transport)
    if (session->stream)
        add_fds(&session->connection, &scratch, &fds, &timeout_ms);
    httpd_wait(httpd, &scratch, &fds, timeout_ms);
    for (struct post *post = transport->posts; post; post = post->next)
        connection_step(&post->connection, fds.items + post->first_fd, post->fd_count);
    SESSION_EACH(session, transport)
    {
        if (session->stream && session->stream->client_gone)
            end_stream(session);
        if (session->stream)
            connection_step(&session->connection, NULL, 0);
    }
    httpd_run(httpd);
    finish_posts(transport);
}

bool mcp_serve_http(struct call *call, const struct mcp_server *server, struct err *err)
{
    struct transport transport = { *server, ARENA_ARRAY(call->arena, struct http_session, MAX_SESSIONS) };
    struct httpd httpd = { .handle = handle,
                           .context = &transport,
                           .token = NULL,
                           .token_path = "",
                           .max_body_bytes = MCP_MAX_MESSAGE_BYTES };
    const char *given = env_value(TOKEN_VARIABLE);
    if (!arg_flag(call, "no_token"))
        httpd.token = given ? str_dup(call->arena, str_trim(str_of(given))) : random_id(call->arena, "", 32);
    if (httpd.token && !*httpd.token)
        return fail(err, ERR_USAGE, TOKEN_VARIABLE " is blank; give it a value, or unset it");
    unsetenv(TOKEN_VARIABLE); /* a project's checks must not inherit it */
    if (!httpd_start(&httpd, (int)arg_int(call, "port"), err))
        return false;
    json_set_cstr(call->result, "url", format(call->arena, "http://127.0.0.1:%d" ENDPOINT, httpd.port));
    json_set_optional(call->result, "token", given ? NULL : httpd.token);
    call_partial(call, call->result);
    for (;;)
        serve_once(&transport, &httpd);
}

bool mcp_http_run(struct call *call, struct err *err)
{
    struct mcp_server server;
    call->table = command_table;
    return mcp_server_init(&server, call, err) && mcp_serve_http(call, &server, err);
}
