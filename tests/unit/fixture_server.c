/* The real MCP server over a table of rows that are slow, crash or misbehave. tests/front drives it. */
#include <signal.h>
#include <unistd.h>

#include "base/system/clock.h"
#include "base/system/file.h"
#include "front/mcp/stdio.h"

static bool wait_run(struct call *call, struct err *err)
{
    if (arg_flag(call, "stubborn"))
        signal(SIGTERM, SIG_IGN);
    if (!file_save(call->arena, format(call->arena, "pids/%d", getpid()), STR(""), err))
        return false;
    while (!file_exists("go")) {
        call_progress(call, 0, 0, "waiting");
        clock_sleep_us(20000);
    }
    return true;
}

static bool crash_run(struct call *call, struct err *err)
{
    (void)call, (void)err;
    return raise(SIGKILL) == 0;
}

static bool chatter_run(struct call *call, struct err *err)
{
    struct str input;
    if (!fd_write_all(STDOUT_FILENO, STR("stray output\n")) ||
        !input_read(call->arena, "-", KIB, &input, err))
        return false;
    json_set_size(call->result, "input_bytes", input.len);
    return true;
}

static bool greet(struct call *call, struct buf *text, struct err *err)
{
    (void)err;
    buf_printf(text, "Greet %s.", arg_text(call, "who"));
    return true;
}

static bool note_read(struct call *call, const char *id, struct buf *content, struct err *err)
{
    struct str text;
    if (!file_read(call->arena, id, KIB, &text, err))
        return false;
    buf_add(content, text);
    return true;
}

static void note_list(struct call *call, struct strings *ids)
{
    strings_add(call->arena, ids, "a note");
}

#define TOOL .summary = "A fixture.", .effect = EFFECT_READS, .toolset = TOOLSET_EVERYDAY

static const struct command commands[] = {
    { "wait", TOOL, .params = PARAMS({ "stubborn", "Ignore SIGTERM.", PARAM_BOOL }), .run = wait_run },
    { "crash", TOOL, .run = crash_run },
    { "chatter", TOOL, .prose = true, .run = chatter_run },
    { 0 },
};

static const struct prompt prompts[] = {
    { "greet", "A greeting.", PARAMS({ "who", "A name.", PARAM_STRING, .required = true }), .write = greet },
    { 0 },
};

static const struct resource resources[] = {
    { "telos://notes/{name}", "note", "A file.", "text/plain", .read = note_read, .list = note_list },
    { 0 },
};

int main(void)
{
    AUTO(arena_release) struct arena arena = { 0 };
    struct mcp_server server = { (const struct command *const[]){ commands, NULL },
                                 (const struct prompt *const[]){ prompts, NULL },
                                 (const struct resource *const[]){ resources, NULL } };
    mcp_serve_stdio(&arena, &server);
    return 0;
}
