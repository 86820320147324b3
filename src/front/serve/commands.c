#include "front/serve/commands.h"

#include "front/serve/handlers.h"

static void ui_show(const struct json *result, struct screen *screen)
{
    screen_line(screen, STYLE_ACCENT, "%s", json_get_or(result, "url", ""));
    screen_line(screen, STYLE_DIM, "%s Ctrl-C stops it.",
                json_get_true(result, "unlocked") ? "Whoever has this address can approve holds."
                                                  : "To answer holds there, start it with --unlock.");
}

const struct command serve_commands[] = {
    {
        .name = "ui",
        .summary = "Serve the dashboard on loopback, and print its address.",
        .details = "The address carries the token. Saved files and runs are those of this project.",
        .example = "telos ui --unlock",
        .schema = "telos.ui/v1",
        .params = PARAMS(
            { "unlock", "Ask for the owner's passphrase, so that the page can answer holds.", PARAM_BOOL },
            PORT_PARAM),
        .job = JOB_RECORD,
        .effect = EFFECT_RUNS,
        .owner_only = true,
        .worker = SERVE_WORKER,
        .run = IN_WORKER(ui_run),
        .show = ui_show,
    },
    { 0 },
};
