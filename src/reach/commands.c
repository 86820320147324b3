#include "reach/commands.h"

#include "reach/handlers.h"

const struct command reach_commands[] = {
    {
        .name = "reach fetch",
        .summary = "Read a web address.",
        .example = "telos reach fetch https://example.com/",
        .schema = "telos.reach-page/v1",
        .params =
            PARAMS({ "url", "An http or https address.", PARAM_STRING, .required = true, .positional = true },
                   { "allow_private", "Also read loopback and private addresses.", PARAM_BOOL,
                     .cli_only = true, .owner_only = true }),
        .job = JOB_READ_ACT,
        .effect = EFFECT_NETWORK,
        .worker = "reach",
        .run = IN_WORKER(reach_fetch_run),
    },
    { 0 },
};
