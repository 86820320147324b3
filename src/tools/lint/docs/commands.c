#include "tools/lint/docs/commands.h"

#include "tools/lint/files.h"

const struct command docs_commands[] = {
    {
        .name = "presentation-doctor",
        .summary = "Find dead local links, anchors and images, and stale versions, in Markdown.",
        .example = "telos presentation-doctor",
        .schema = "telos.presentation-doctor/v1",
        .params = PARAMS(PATH_PARAM, SARIF_PARAM),
        DOCTOR,
        .effect = EFFECT_READS,
        .worker = "docs",
        .run = IN_WORKER(presentation_run),
        .show = report_show,
    },
    {
        .name = "operator-doctor",
        .summary = "Check that the commands and flags shown in Markdown exist.",
        .example = "telos operator-doctor --program build/bin/mytool",
        .schema = "telos.operator-doctor/v1",
        .params = PARAMS(PATH_PARAM,
                         { "program", "A program whose --help may be run, to check its commands and flags.",
                           PARAM_STRING, .repeated = true, .cli_only = true },
                         SARIF_PARAM),
        DOCTOR,
        .effect = EFFECT_RUNS,
        .worker = "docs",
        .run = IN_WORKER(operator_run),
        .show = report_show,
    },
    { 0 },
};
