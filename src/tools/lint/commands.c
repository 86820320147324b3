#include "tools/lint/commands.h"

#include <inttypes.h>

#include "base/text/text.h"
#include "tools/lint/files.h"
#include "tools/lint/mcp/client.h"
#include "tools/lint/mcp/listed.h"
#include "tools/lint/page/page.h"

static void performance_show(const struct json *result, struct screen *screen)
{
    struct arena *arena = screen->text.arena;
    JSON_EACH (page, json_get(result, "pages"))
        screen_line(screen, STYLE_DIM, "%s: %s, %s compressed, with %s (%" PRId64 " not read)",
                    json_get_or(page, "page", ""),
                    text_bytes(arena, (uint64_t)json_get_int(page, "total_bytes", 0)),
                    text_bytes(arena, (uint64_t)json_get_int(page, "compressed_bytes", 0)),
                    text_count(arena, json_get_int(page, "assets", 0), "asset"),
                    json_get_int(page, "assets_unread", 0));
    report_show(result, screen);
}

static void room_show(const struct json *result, struct screen *screen)
{
    listed_servers_show(json_get(result, "servers"), screen);
    report_show(result, screen);
}

/* clang-format off */
#define HTML_PARAMS \
    { "html", "A file, a folder or a URL.", PARAM_STRING, .required = true, .positional = true }, \
    { "allow_private", "Let a URL be on this machine or a private network.", PARAM_BOOL, .cli_only = true, \
      .owner_only = true }
#define BUDGET_PARAM(name, help, usual) { name, help, PARAM_INT, .fallback = usual, .max = INT32_MAX }
#define LISTED_PARAMS \
    { "server", "Only the listed server of this name.", PARAM_STRING }, \
    { "config", "A host's JSON file of servers, instead of servers.json.", PARAM_PATH, .cli_only = true }, \
    { "timeout", "Seconds for each server.", PARAM_INT, .fallback = "30", .min = 1, .max = 600 }
#define UNLISTED_PARAMS \
    { "command", "The command that starts a server, after --.", PARAM_STRING, .positional = true, \
      .repeated = true, .cli_only = true }, \
    { "url", "A server's Streamable HTTP address.", PARAM_STRING, .cli_only = true, .owner_only = true }
/* clang-format on */

const struct command doctor_commands[] = {
    {
        .name = "ci-doctor",
        .summary = "Find retired runners and runtimes, unpinned actions and broad permissions in workflows.",
        .example = "telos ci-doctor",
        .schema = "telos.ci-doctor/v1",
        .params = PARAMS(PATH_PARAM, SARIF_PARAM),
        DOCTOR,
        .effect = EFFECT_READS,
        .run = workflows_run,
        .show = report_show,
    },
    {
        .name = "accessibility-doctor",
        .summary = "Check pages against the W3C's accessibility test rules that need no browser.",
        .example = "telos accessibility-doctor --html site/ --level AA",
        .schema = "telos.accessibility-doctor/v1",
        .params =
            PARAMS(HTML_PARAMS,
                   { "level", "Of WCAG.", PARAM_STRING, .choices = LIST("A", "AA", "AAA"), .fallback = "AA" },
                   SARIF_PARAM),
        DOCTOR,
        .effect = EFFECT_NETWORK,
        .worker = "doctors",
        .run = IN_WORKER(accessibility_run),
        .show = report_show,
    },
    {
        .name = "performance-doctor",
        .summary = "Weigh pages and what they load against budgets, and find what slows them.",
        .example = "telos performance-doctor --html site/index.html --max-scripts 8",
        .schema = "telos.performance-doctor/v1",
        .params =
            PARAMS(HTML_PARAMS, BUDGET_PARAM("max_html_bytes", "Of the page itself.", "60000"),
                   BUDGET_PARAM("max_inline_style_bytes", "Of its style elements.", "20000"),
                   BUDGET_PARAM("max_compressed_bytes", "Of the page and its assets, gzipped.", "1600000"),
                   BUDGET_PARAM("max_scripts", "Script elements.", "4"),
                   BUDGET_PARAM("max_external_fonts", "Fonts from other hosts.", "2"),
                   { "allow_host", "A host that may serve assets; any other is then an error.", PARAM_STRING,
                     .repeated = true },
                   SARIF_PARAM),
        DOCTOR,
        .effect = EFFECT_NETWORK,
        .worker = "doctors",
        .run = IN_WORKER(performance_run),
        .show = performance_show,
    },
    {
        .name = "compatibility-doctor",
        .summary = "Start an MCP server and check its handshake, schemas and tool names for each host.",
        .example = "telos compatibility-doctor --server notes -- node server.js",
        .schema = "telos.compatibility-doctor/v1",
        .params =
            PARAMS(UNLISTED_PARAMS, LISTED_PARAMS,
                   { "host", "Only this host's limits.", PARAM_STRING, .repeated = true,
                     .choices = LIST("claude", "claude-desktop", "codex", "gemini", "cursor", "vscode") },
                   SARIF_PARAM),
        DOCTOR,
        .effect = EFFECT_RUNS,
        .worker = "doctors",
        .run = IN_WORKER(compatibility_run),
        .show = report_show,
    },
    {
        .name = "mcp-freshness",
        .summary = "Report how an MCP server's tools and descriptions differ from those pinned.",
        .example = "telos mcp-freshness --server notes",
        .schema = "telos.mcp-freshness/v1",
        .params = PARAMS(
            UNLISTED_PARAMS, LISTED_PARAMS,
            { "pin", "Accept what the server says now.", PARAM_BOOL, .cli_only = true, .owner_only = true },
            { "pins", "The file of pins, instead of mcp-pins.json.", PARAM_PATH, .cli_only = true },
            SARIF_PARAM),
        DOCTOR,
        .effect = EFFECT_RUNS,
        .worker = "doctors",
        .run = IN_WORKER(freshness_run),
        .show = report_show,
    },
    {
        .name = "room",
        .summary = "Ask each MCP server that the owner has listed for its version and tools.",
        .example = "telos room --config .mcp.json",
        .schema = "telos.room/v1",
        .params =
            PARAMS(LISTED_PARAMS, { "tools", "Give each tool's description and schema too.", PARAM_BOOL }),
        .job = JOB_SET_UP,
        .effect = EFFECT_RUNS,
        .toolset = "doctors",
        .worker = "doctors",
        .run = IN_WORKER(room_run),
        .show = room_show,
    },
    { 0 },
};
