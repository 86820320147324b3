#include "host/hook_commands.h"

#include "host/demo/demo.h"
#include "host/hook.h"

const struct command hook_commands[] = {
    {
        .name = "demo",
        .summary = "Watch Telos guard an agent, in a scratch repository.",
        .details = "It touches nothing outside a temp folder, which it removes.",
        .example = "telos demo",
        .schema = "telos.demo/v1",
        .params = PARAMS({ "keep", "Keep the scratch folder, to look around in.", PARAM_BOOL }),
        .job = JOB_SET_UP,
        .effect = EFFECT_WRITES,
        .run = demo_run,
        .show = demo_show,
    },
    {
        .name = "hook",
        .summary = "Gate and record one event of an agent host.",
        .details = "The host runs this, once 'telos install' has registered it.",
        .example = "telos hook codex",
        .schema = "telos.hook/v1",
        .params = PARAMS({ "host", "The host that calls.", PARAM_STRING, .required = true, .positional = true,
                           .choices = LIST("claude", "codex", "gemini", "cursor") }),
        .job = JOB_SET_UP,
        .effect = EFFECT_WRITES,
        .owner_only = true,
        .owns_stdio = true,
        .run = hook_run,
    },
    { 0 },
};
