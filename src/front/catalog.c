#include "front/catalog.h"

#include "doctors/mcp/listed.h"
#include "front/flags.h"
#include "front/help.h"
#include "front/man.h"
#include "front/mcp/tools.h"

static const struct {
    const char *name, *sentence;
} effects[] = {
    [EFFECT_UNSET] = { "unset", "" },
    [EFFECT_READS] = { "reads", "Only reads." },
    [EFFECT_WRITES] = { "writes", "Writes, and destroys nothing." },
    [EFFECT_NETWORK] = { "network", "Reads from other machines." },
    [EFFECT_RUNS] = { "runs", "May run programs or remove things." },
    [EFFECT_ACTS] = { "acts", "Acts in a browser or on the desktop." },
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
    buf_printf(page, "\n```sh\n%s\n```\n\n%s", command->example, effects[command->effect].sentence);
    if (command->schema)
        buf_printf(page, " Result: `%s`.", command->schema);
    if (command_is_tool(command))
        buf_printf(page, " MCP tool: `%s`, in the toolset `%s`.", command_tool_name(page->arena, command),
                   command->toolset);
    buf_puts(page, command->owner_only ? " Only the owner may run it.\n" : "\n");
}

static struct str reference_page(const struct call *call)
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

static void describe(struct json *entry, const struct command *command)
{
    json_set_cstr(entry, "name", command->name);
    json_set_cstr(entry, "summary", command->summary);
    json_set_cstr(entry, "job", job_titles[command->job]);
    json_set_cstr(entry, "effect", effects[command->effect].name);
    json_set_bool(entry, "owner_only", command->owner_only);
    json_set_cstr(entry, "tool", command_is_tool(command) ? command_tool_name(entry->arena, command) : NULL);
    json_set_cstr(entry, "toolset", command->toolset);
    json_set_cstr(entry, "example", command->example);
    json_set_cstr(entry, "result_schema", command->schema);
}

bool catalog_run(struct call *call, struct err *err)
{
    json_set_cstr(call->result, "version", TELOS_VERSION);
    if (arg_flag(call, "markdown")) {
        json_set_str(call->result, "markdown", reference_page(call));
        return true;
    }
    if (arg_flag(call, "man")) {
        json_set_str(call->result, "man", man_page(call));
        return true;
    }
    struct json *commands = json_set_array(call->result, "commands");
    COMMAND_EACH (command, call->table) {
        struct json *entry = json_push_object(commands);
        describe(entry, command);
        /* An agent has the schemas in its tool list, and little room for more. */
        if (!call->from_agent)
            json_set(entry, "arguments", command_input_schema(call->arena, command, false));
    }
    return !arg_flag(call, "servers") || listed_servers_add(call, err);
}

void catalog_show(const struct json *result, struct screen *screen)
{
    screen_block(screen, 0, json_get_str(result, "markdown"));
    screen_block(screen, 0, json_get_str(result, "man"));
    JSON_EACH (entry, json_get(result, "commands")) {
        screen_add(screen, STYLE_ACCENT, "%-28s ", json_get_or(entry, "name", ""));
        screen_add(screen, STYLE_PLAIN, "%-8s", json_get_or(entry, "effect", ""));
        if (json_get_cstr(entry, "tool"))
            screen_add(screen, STYLE_DIM, " %s (%s)", json_get_cstr(entry, "tool"),
                       json_get_or(entry, "toolset", ""));
        screen_line(screen, STYLE_DIM, "%s", json_get_true(entry, "owner_only") ? " owner only" : "");
    }
    listed_servers_show(json_get(result, "servers"), screen);
}
