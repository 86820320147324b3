/* `telos ui`: the page's files, and its questions, each answered in a child. */
#include "base/os/os.h"
#include "base/system/embedded.h"
#include "base/system/path.h"
#include "front/mcp/child.h"
#include "front/serve/handlers.h"
#include "front/serve/httpd.h"
#include "front/table.h"
#include "owner/key.h"
#include "view/dashboard/views.h"

#define API_PATH "/api/"
#define MAX_BODY_BYTES (2 * MIB)
#define CONTENT_POLICY                                                                                    \
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; connect-src 'self'; " \
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; "   \
    "trusted-types 'none'"

struct dashboard {
    struct viewer viewer;
    struct question *questions;
};

struct question {
    struct mcp_request request; /* first, so that the child finds the rest from it */
    const struct viewer *viewer;
    struct exchange *exchange;
    struct child child;
    struct question *next;
};

static struct json *answer(struct mcp_request *request)
{
    const struct question *question = (const struct question *)request;
    struct json *result = NULL;
    struct err err;
    if (!view_answer(request->arena, question->viewer, request->method, request->params, &result, &err))
        return mcp_error(request, RPC_INTERNAL, "%s", err.message);
    return mcp_result(request, result);
}

static void ask(struct dashboard *dashboard, struct exchange *exchange)
{
    struct question *question = ARENA_NEW(&exchange->arena, struct question);
    struct json *args = NULL;
    struct err err = { .message = "the arguments must be an object" };
    if (!json_parse(&exchange->arena, buf_str(&exchange->body), &args, &err) || !json_is(args, JSON_OBJECT)) {
        httpd_refuse(exchange, 400, err.message);
        return;
    }
    *question = (struct question){
        .request = { .arena = &exchange->arena, .params = args, .method = exchange->path + strlen(API_PATH) },
        .viewer = &dashboard->viewer,
        .exchange = exchange,
        .next = dashboard->questions
    };
    if (child_start(&question->child, &question->request, answer, &err))
        dashboard->questions = question;
    else
        httpd_refuse(exchange, 503, err.message);
}

static const char *media_type(const char *name)
{
    return ends_with(name, ".js")    ? "text/javascript; charset=utf-8"
           : ends_with(name, ".css") ? "text/css; charset=utf-8"
           : ends_with(name, ".svg") ? "image/svg+xml"
                                     : "text/html; charset=utf-8";
}

static void handle(void *context, struct exchange *exchange)
{
    const char *name = equal(exchange->path, "/") ? "index.html" : str_from(str_of(exchange->path), 1).ptr;
    const struct embedded_file *file = embedded_find(dashboard_files, name);
    httpd_set_header(exchange, "Content-Security-Policy", CONTENT_POLICY);
    httpd_set_header(exchange, "Cross-Origin-Opener-Policy", "same-origin");
    httpd_set_header(exchange, "Cross-Origin-Resource-Policy", "same-origin");
    if (starts_with(exchange->path, API_PATH) && equal(exchange->method, "POST"))
        ask(context, exchange);
    else if (file && among(exchange->method, "GET HEAD"))
        httpd_reply(exchange, 200, media_type(name), file->content);
    else
        httpd_refuse(exchange, 404, "There is no such page.\n");
}

/* True once nothing is left to wait for. */
static bool collect(struct question *question, bool readable)
{
    struct str response = { 0 };
    if (question->exchange->client_gone && view_only_reads(question->request.method))
        child_kill(&question->child);
    else if (!readable || !child_read(&question->child, &question->request, &response))
        return false;
    httpd_reply(question->exchange, 200, "application/json", response);
    return true;
}

static void serve_once(struct dashboard *dashboard, struct httpd *httpd)
{
    AUTO(arena_release) struct arena scratch = { 0 };
    struct poll_set fds = { 0 };
    for (const struct question *question = dashboard->questions; question; question = question->next)
        VEC_PUSH(&scratch, &fds, (struct pollfd){ question->child.output.fd, POLLIN, 0 });
    httpd_wait(httpd, &scratch, &fds, -1);
    size_t next_fd = 0;
    for (struct question **at = &dashboard->questions; *at && next_fd < fds.count;) {
        if (collect(*at, fds.items[next_fd++].revents))
            *at = (*at)->next;
        else
            at = &(*at)->next;
    }
    httpd_run(httpd);
}

bool ui_run(struct call *call, struct err *err)
{
    AUTO(keypair_wipe) struct keypair owner = { 0 };
    bool unlock = arg_flag(call, "unlock");
    struct dashboard dashboard = { { command_table, call_project_root(call), unlock ? &owner : NULL } };
    struct httpd httpd = { .handle = handle,
                           .context = &dashboard,
                           .token = random_id(call->arena, "", 24),
                           .token_path = API_PATH,
                           .max_body_bytes = MAX_BODY_BYTES };
    os_protect_memory();
    if ((unlock && !owner_unlock(call->arena, &owner, err)) ||
        !httpd_start(&httpd, (int)arg_int(call, "port"), err))
        return false;
    /* A browser sends no fragment, so the token reaches no log and no Referer. */
    json_set_cstr(call->result, "url",
                  format(call->arena, "http://127.0.0.1:%d/#token=%s", httpd.port, httpd.token));
    json_set_bool(call->result, "unlocked", unlock);
    call_partial(call, call->result);
    for (;;)
        serve_once(&dashboard, &httpd);
}
