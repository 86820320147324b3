/* The real HTTP server over the tools, prompts and resources that MCP's conformance suite asks for by name.
 */
#include <unistd.h>

#include "base/system/clock.h"
#include "base/system/file.h"
#include "front/serve/handlers.h"

#define STEPS 6

static bool text_run(struct call *call, struct err *err)
{
    (void)err;
    json_set_cstr(call->result, "text", "Some text.");
    return true;
}

static bool error_run(struct call *call, struct err *err)
{
    (void)call;
    return fail(err, ERR_INPUT, "this tool always fails");
}

static bool progress_run(struct call *call, struct err *err)
{
    for (int step = 1; step <= STEPS; step++) {
        clock_sleep_us(300000);
        call_progress(call, step, STEPS, "working");
    }
    return text_run(call, err);
}

static bool wait_run(struct call *call, struct err *err)
{
    if (!file_save(call->arena, format(call->arena, "pids/%d", getpid()), STR(""), err))
        return false;
    while (!file_exists("go"))
        clock_sleep_us(20000);
    return true;
}

static bool echo_arguments(struct call *call, struct buf *text, struct err *err)
{
    (void)err;
    json_write(text, call->args, JSON_COMPACT);
    return true;
}

static bool echo_id(struct call *call, const char *id, struct buf *content, struct err *err)
{
    (void)call, (void)err;
    buf_printf(content, "Text of %s%s", id ? id : "a resource", file_exists("go") ? ", changed" : "");
    return true;
}

#define TOOL(name) \
    name, .summary = "A fixture.", .effect = EFFECT_READS, .toolset = TOOLSET_EVERYDAY, .tool_name = name

static const struct command commands[] = {
    { TOOL("test_simple_text"), .run = text_run },
    { TOOL("test_error_handling"), .run = error_run },
    { TOOL("test_tool_with_progress"), .run = progress_run },
    { TOOL("wait"), .run = wait_run },
    { 0 },
};

static const struct prompt prompts[] = {
    { "test_simple_prompt", "A fixture.", .write = echo_arguments },
    { "test_prompt_with_arguments", "A fixture.",
      PARAMS({ "arg1", "One.", PARAM_STRING }, { "arg2", "Another.", PARAM_STRING }),
      .write = echo_arguments },
    { 0 },
};

static const struct resource resources[] = {
    { "test://static-text", "text", "A fixture.", "text/plain", .read = echo_id },
    { "test://watched-resource", "watched", "A fixture.", "text/plain", .read = echo_id },
    { "test://template/{id}/data", "template", "A fixture.", "text/plain", .read = echo_id },
    { 0 },
};

static void announce(struct call *call, const struct json *result)
{
    fd_write_all(STDOUT_FILENO, json_line(call->arena, result));
}

int main(void)
{
    AUTO(arena_release) struct arena arena = { 0 };
    struct mcp_server server = { (const struct command *const[]){ commands, NULL },
                                 (const struct prompt *const[]){ prompts, NULL },
                                 (const struct resource *const[]){ resources, NULL } };
    struct call call = { .arena = &arena,
                         .args = json_new_object(&arena),
                         .result = json_new_object(&arena),
                         .listener.partial = announce };
    json_set_bool(call.args, "no_token", true);
    return !mcp_serve_http(&call, &server, NULL);
}
