#include "setup/install/manifest.h"

#include "base/system/dirs.h"
#include "base/system/file.h"
#include "setup/install/program.h"
#include "setup/install/settings.h"
#include "tools/lint/mcp/listed.h"

static struct json *server_entry(struct arena *arena, const char *program, const char *const *args)
{
    struct json *entry = json_new_object(arena);
    json_set_cstr(entry, "command", program);
    json_set(entry, "args", json_new_list(arena, args));
    return entry;
}

static const char *under_key(const char *key, const struct json *entry)
{
    struct json *root = json_new_object(entry->arena);
    json_set(json_set_object(root, key), "telos", entry);
    return format(entry->arena, "%s\n", json_dump(entry->arena, root, JSON_PRETTY).ptr);
}

static const char *common_json(struct arena *arena, const char *program, const char *const *args)
{
    return under_key("mcpServers", server_entry(arena, program, args));
}

static const char *vscode_json(struct arena *arena, const char *program, const char *const *args)
{
    struct json *entry = server_entry(arena, program, args);
    json_set_cstr(entry, "type", "stdio");
    return under_key("servers", entry);
}

static const char *agents_python(struct arena *arena, const char *program, const char *const *args)
{
    return format(arena,
                  "from agents.mcp import MCPServerStdio\n\n"
                  "# Enter it with `async with`, and pass Agent(mcp_servers=[telos]).\n"
                  "telos = MCPServerStdio(name=\"telos\", params=%s)\n",
                  json_dump(arena, server_entry(arena, program, args), JSON_CANONICAL_SPACED).ptr);
}

static const struct client {
    const char *name, *file;
    const char *(*write)(struct arena *arena, const char *program, const char *const *args);
    bool needs_project; /* it starts servers in a folder that is not the user's project */
} clients[] = {
    { "claude", "~/.claude.json, or .mcp.json in a project", common_json },
    { "codex", "~/.codex/config.toml", server_toml },
    { "gemini", "~/.gemini/settings.json", common_json },
    { "cursor", "~/.cursor/mcp.json", common_json },
    { "claude-desktop", "claude_desktop_config.json", common_json, true },
    { "vscode", ".vscode/mcp.json", vscode_json },
    { "cline", "cline_mcp_settings.json", common_json, true },
    { "openai-agents", "your Python program", agents_python },
    { 0 },
};

static const char *stable_program(struct arena *arena)
{
    const char *program = home_dir() ? program_to_register(arena, NULL) : NULL;
    return program && is_file(program) ? program : main_program(arena);
}

bool manifest_run(struct call *call, struct err *err)
{
    if (arg_flag(call, "servers") && !listed_servers_add(call, err))
        return false;
    struct arena *arena = call->arena;
    const char *wanted = arg_flag(call, "codex")         ? "codex"
                         : arg_flag(call, "claude_json") ? "claude"
                                                         : arg_text(call, "client");
    struct json *list = json_set_array(call->result, "clients");
    for (const struct client *client = clients; client->name; client++) {
        if (!equal(wanted, "all") && !equal(wanted, client->name))
            continue;
        struct strings args = { 0 };
        strings_add(arena, &args, "mcp");
        if (arg_given(call, "toolsets"))
            strings_add_list(arena, &args, LIST("--toolsets", arg_text(call, "toolsets")));
        if (client->needs_project)
            strings_add_list(arena, &args, LIST("--project-root", call_project_root(call)));
        struct json *entry = json_push_object(list);
        json_set_cstr(entry, "client", client->name);
        json_set_cstr(entry, "file", client->file);
        const char *text = client->write(arena, stable_program(arena), args.items);
        json_set_cstr(entry, "text", settings_with_servers(arena, text, json_get(call->result, "servers")));
    }
    return true;
}

void manifest_show(const struct json *result, struct screen *screen)
{
    const struct json *list = json_get(result, "clients");
    bool several = json_count(list) > 1;
    JSON_EACH (entry, list) {
        if (several)
            screen_line(screen, STYLE_BOLD, "# %s: %s", json_get_or(entry, "client", ""),
                        json_get_or(entry, "file", ""));
        screen_block(screen, 0, json_get_str(entry, "text"));
        if (several)
            screen_break(screen);
    }
}
