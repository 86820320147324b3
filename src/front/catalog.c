#include "front/catalog.h"

#include "front/help.h"
#include "front/man.h"
#include "front/mcp/tools.h"
#include "front/reference.h"
#include "tools/lint/mcp/listed.h"

static const char *const effect_names[] = {
    [EFFECT_UNSET] = "unset",     [EFFECT_READS] = "reads", [EFFECT_WRITES] = "writes",
    [EFFECT_NETWORK] = "network", [EFFECT_RUNS] = "runs",   [EFFECT_ACTS] = "acts",
};

static void describe(struct json *entry, const struct command *command)
{
    json_set_cstr(entry, "name", command->name);
    json_set_cstr(entry, "summary", command->summary);
    json_set_cstr(entry, "job", job_titles[command->job]);
    json_set_cstr(entry, "effect", effect_names[command->effect]);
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
