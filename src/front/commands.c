#include "front/commands.h"

#include "command/worker.h"
#include "front/catalog.h"
#include "front/completion.h"
#include "front/mcp/stdio.h"
#include "front/serve/commands.h"

static bool serve_in_worker(struct call *call, struct err *err)
{
    struct command *row = ARENA_NEW(call->arena, struct command);
    *row = *call->command;
    row->worker = SERVE_WORKER;
    call->command = row;
    return worker_call(call, err);
}

static bool mcp_run(struct call *call, struct err *err)
{
    struct mcp_server server;
    if (arg_flag(call, "http"))
        return serve_in_worker(call, err);
    if (arg_given(call, "port") || arg_flag(call, "no_token"))
        return fail(err, ERR_USAGE, "--port and --no-token need --http");
    if (!mcp_server_init(&server, call, err))
        return false;
    mcp_serve_stdio(call->arena, &server);
    return true;
}

const struct command front_commands[] = {
    {
        .name = "mcp",
        .summary = "Serve Telos's tools to an agent over MCP, on standard input and output or HTTP.",
        .details = "The project is the one around the working folder, or --project-root.",
        .example = "telos mcp --toolsets all",
        .params =
            PARAMS({ "toolsets", "Toolsets to add to the everyday one, with commas between, or 'all'.",
                     PARAM_STRING, .repeated = true },
                   { "http", "Serve Streamable HTTP on loopback, and print the address and token.",
                     PARAM_BOOL, .owner_only = true },
                   PORT_PARAM,
                   { "no_token", "Let every user of this machine call it.", PARAM_BOOL, .owner_only = true }),
        .job = JOB_SET_UP,
        .effect = EFFECT_RUNS,
        .owns_stdio = true,
        .run = mcp_run,
    },
    {
        .name = "catalog",
        .summary = "List every command with its arguments, effect and MCP tool.",
        .example = "telos catalog --markdown --summary",
        .schema = "telos.catalog/v1",
        .params =
            PARAMS({ "markdown", "Give the reference page instead.", PARAM_BOOL, .cli_only = true },
                   { "man", "Give the man page instead.", PARAM_BOOL, .cli_only = true },
                   { "servers", "Also start the servers that the owner has listed, and add their tools.",
                     PARAM_BOOL, .cli_only = true }),
        .job = JOB_SET_UP,
        .effect = EFFECT_READS,
        .toolset = "setup",
        .run = catalog_run,
        .show = catalog_show,
    },
    {
        .name = "completion",
        .summary = "Print a shell's completion script.",
        .details = "Load it with 'source <(telos completion bash)', the same in zsh after compinit, or "
                   "'telos completion fish | source'.",
        .example = "telos completion bash",
        .params = PARAMS({ "shell", "The shell.", PARAM_STRING, .required = true, .positional = true,
                           .choices = LIST("bash", "zsh", "fish") },
                         { "words", "Print what may follow these words instead; the scripts use this.",
                           PARAM_STRING, .positional = true, .repeated = true }),
        .job = JOB_SET_UP,
        .effect = EFFECT_READS,
        .owns_stdio = true,
        .run = completion_run,
    },
    { 0 },
};
