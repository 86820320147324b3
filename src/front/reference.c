#include "front/reference.h"

#include "front/flags.h"
#include "front/help.h"
#include "front/mcp/tools.h"

static const char *const effect_sentences[] = {
    [EFFECT_UNSET] = "",
    [EFFECT_READS] = "Only reads.",
    [EFFECT_WRITES] = "Writes, and destroys nothing.",
    [EFFECT_NETWORK] = "Reads from other machines.",
    [EFFECT_RUNS] = "May run programs or remove things.",
    [EFFECT_ACTS] = "Acts in a browser or on the desktop.",
};

/* Our own prose, where a '*' or '<' is not markup. */
static void add_text(struct buf *page, const char *text)
{
    for (; *text; text++) {
        if (is_one_of(*text, "\\|*<["))
            buf_putc(page, '\\');
        buf_putc(page, *text);
    }
}

static void add_params(struct buf *page, const struct command *command)
{
    if (command->params)
        buf_puts(page, "\n| Argument | Meaning |\n|---|---|\n");
    PARAM_EACH (param, command) {
        buf_printf(page, "| `%s` | ", help_param_form(page->arena, param));
        add_text(page, help_param_text(page->arena, param));
        buf_puts(page, param->cli_only && command_is_tool(command) ? " Not over MCP. |\n" : " |\n");
    }
}

static void add_command(struct buf *page, const struct command *command)
{
    buf_printf(page, "\n### %s\n\n`%s`\n\n", command->name, help_usage(page->arena, command));
    add_text(page, command->summary);
    if (command->details)
        add_text(page, format(page->arena, " %s", command->details));
    buf_putc(page, '\n');
    add_params(page, command);
    buf_printf(page, "\n```sh\n%s\n```\n\n%s", command->example, effect_sentences[command->effect]);
    if (command->schema)
        buf_printf(page, " Result: `%s`.", command->schema);
    if (command_is_tool(command))
        buf_printf(page, " MCP tool: `%s`, in the toolset `%s`.", command_tool_name(page->arena, command),
                   command->toolset);
    buf_puts(page, command->owner_only ? " Only the owner may run it.\n" : "\n");
}

struct str reference_page(const struct call *call)
{
    struct buf page = { call->arena };
    buf_puts(&page,
             "# Command reference\n\n"
             "`telos catalog --markdown --summary` prints this page from the command table.\n\n"
             "A command prints a summary on a terminal and one JSON object when piped. It exits with 0 "
             "when done or on\n`MATCH`, 1 when refused or on `DRIFT`, and 2 on `UNVERIFIABLE`, a hold, or "
             "bad usage or input. Every command\ntakes these flags:\n");
    add_params(&page, &common_flags);
    for (enum job job = JOB_SET_UP; job <= JOB_LAB; job++) {
        size_t listed = 0;
        COMMAND_EACH (command, call->table) {
            if (command->job != job)
                continue;
            if (!listed++)
                buf_printf(&page, "\n## %s\n", job_titles[job]);
            add_command(&page, command);
        }
    }
    return buf_str(&page);
}
