#include "setup/install/settings.h"

#include "base/system/file.h"
#include "base/system/path.h"
#include "base/text/text.h"
#include "formats/toml.h"
#include "setup/install/jsonc.h"

#define MAX_SETTINGS_BYTES (256 * MIB) /* ~/.claude.json also holds history */
#define HOOK_TIMEOUT_SECONDS 30        /* past the hook's own deadline, so that it can still answer */

struct edit {
    struct settings *settings;
    const char *program;
    struct jsonc doc;
};

/* The program of a command that is just "PATH/telos hook HOST". A user's own wrapper is not ours. */
static const char *hook_program(const struct settings *settings, const struct json *handler)
{
    struct arena *arena = settings->arena;
    struct str command = json_get_str(handler, "command");
    struct str ending = str_of(format(arena, " hook %s", settings->target->name));
    if (!str_ends(command, ending))
        return NULL;
    const char *word = str_dup(arena, str_slice(command, 0, command.len - ending.len)), *program = word;
    if (*word == '\'')
        program = str_replace(arena, str_slice(str_of(word), 1, strlen(word) - 1), STR("'\\''"), STR("'"));
    return equal(path_name(program), "telos") && equal(shell_quote(arena, program), word) ? program : NULL;
}

static void fill_handler(const struct edit *edit, const char *event, struct json *handler)
{
    const struct target *target = edit->settings->target;
    struct arena *arena = edit->settings->arena;
    struct json *fail_closed = NULL;
    if (!target->flat)
        json_set_cstr(handler, "type", "command");
    json_set_cstr(handler, "command", shell_join(arena, LIST(edit->program, "hook", target->name)));
    /* Hosts keep the end of a session short, and a longer timeout of the user's stays. */
    int64_t timeout = HOOK_TIMEOUT_SECONDS * target->timeout_per_second;
    if (!equal(event, target->session_end) && json_get_int(handler, "timeout", 0) < timeout)
        json_set_int(handler, "timeout", timeout);
    if (list_index(target->gates, event) >= 0 &&
        json_parse(arena, str_of(target->fail_closed), &fail_closed, NULL))
        json_merge(handler, fail_closed);
}

/* Updates one of our handlers in place if *wanted, which it then clears, and removes any others. */
static void edit_handlers(const struct edit *edit, const char *event, struct json *handlers, bool *wanted)
{
    struct settings *settings = edit->settings;
    for (size_t i = 0; json_is(handlers, JSON_ARRAY) && i < handlers->count;) {
        struct json *handler = json_at(handlers, i);
        const char *program = hook_program(settings, handler);
        if (program && !settings->program)
            settings->program = program;
        if (program && equal(event, settings->target->gates[0]))
            settings->hook_command = json_get_cstr(handler, "command");
        if (program && (!*wanted || json_get_str(handler, "matcher").len)) {
            json_remove_at(handlers, i);
            continue;
        }
        if (program) {
            fill_handler(edit, event, handler);
            *wanted = false;
        }
        i++;
    }
}

static void edit_groups(const struct edit *edit, const char *event, struct json *groups, bool *wanted)
{
    for (size_t i = 0; json_is(groups, JSON_ARRAY) && i < groups->count;) {
        struct json *group = json_at(groups, i), *handlers = json_get(group, "hooks");
        const char *matcher = json_get_or(group, "matcher", "");
        size_t before = json_count(handlers);
        bool matches_all = !*matcher || among(matcher, "* .*");
        edit_handlers(edit, event, handlers, matches_all ? wanted : &(bool){ false });
        if (before && !json_count(handlers))
            json_remove_at(groups, i);
        else
            i++;
    }
}

/* The member, made if it is missing. */
static bool need(struct json *object, const char *key, enum json_type type, struct json **member,
                 struct err *err)
{
    *member = json_get(object, key);
    if (!json_present(*member))
        *member = type == JSON_ARRAY ? json_set_array(object, key) : json_set_object(object, key);
    return json_is(*member, type) ||
           fail(err, ERR_INPUT, "\"%s\" must be %s", key, type == JSON_ARRAY ? "a list" : "an object");
}

static bool edit_event(const struct edit *edit, struct json *hooks, const char *event, bool wanted,
                       struct err *err)
{
    bool flat = edit->settings->target->flat;
    struct json *entries = json_get(hooks, event);
    size_t before = json_count(entries);
    (flat ? edit_handlers : edit_groups)(edit, event, entries, &wanted);
    if (!wanted) {
        if (before)
            jsonc_prune(&edit->doc, hooks, event);
        return true;
    }
    if (!need(hooks, event, JSON_ARRAY, &entries, err))
        return false;
    struct json *entry = json_push_object(entries);
    fill_handler(edit, event, flat ? entry : json_push_object(json_set_array(entry, "hooks")));
    return true;
}

static bool edit_hooks(const struct edit *edit, struct err *err)
{
    struct settings *settings = edit->settings;
    const struct target *target = settings->target;
    struct json *root = edit->doc.root, *hooks = json_get(root, "hooks");
    const struct json *setting = target->off_switch ? json_path(root, target->off_switch) : NULL;
    settings->hooks_off =
        setting && equal(json_dump(settings->arena, setting, JSON_COMPACT).ptr, target->off_value);

    struct strings events = { 0 };
    if (edit->program) {
        if (target->flat && !json_get(root, "version"))
            json_set_int(root, "version", 1);
        if (!need(root, "hooks", JSON_OBJECT, &hooks, err))
            return false;
        strings_add_list(settings->arena, &events, target->gates);
        strings_add_list(settings->arena, &events, target->others);
        strings_add(settings->arena, &events, target->session_end);
    }
    size_t wanted = events.count, before = json_count(hooks);
    JSON_EACH_MEMBER (member, hooks)
        if (list_index(events.items, member->key.ptr) < 0)
            strings_add(settings->arena, &events, member->key.ptr);
    for (size_t i = 0; i < events.count; i++)
        if (!edit_event(edit, hooks, events.items[i], i < wanted, err))
            return false;
    if (before && !target->flat)
        jsonc_prune(&edit->doc, root, "hooks");
    return true;
}

/* Notes a server named telos, and tells whether it is ours. */
static bool found_server(struct settings *settings, const char *command, bool serves_mcp)
{
    if (!command || !equal(path_name(command), "telos") || !serves_mcp) {
        settings->server_obstacle = "another server is named telos; rename or remove it";
        return false;
    }
    settings->server_program = command;
    if (!settings->program)
        settings->program = command;
    return true;
}

/* Only the command is ours to update: the user may have added arguments or variables. */
static bool edit_json_server(const struct edit *edit, struct err *err)
{
    struct json *root = edit->doc.root, *servers = json_get(root, "mcpServers"),
                *server = json_get(servers, "telos");
    if (server && !found_server(edit->settings, json_get_cstr(server, "command"),
                                equal(json_cstr(json_at(json_get(server, "args"), 0)), "mcp")))
        return true;
    if (!edit->program) {
        if (json_remove(servers, "telos"))
            jsonc_prune(&edit->doc, root, "mcpServers");
        return true;
    }
    if (!need(root, "mcpServers", JSON_OBJECT, &servers, err) ||
        !need(servers, "telos", JSON_OBJECT, &server, err))
        return false;
    json_set_cstr(server, "command", edit->program);
    if (!edit->settings->server_program)
        json_push_cstr(json_set_array(server, "args"), "mcp");
    return true;
}

const char *server_toml(struct arena *arena, const char *program, const char *const *args)
{
    struct strings quoted = { 0 };
    LIST_EACH (arg, args)
        strings_add(arena, &quoted, toml_quote(arena, arg));
    /* Codex hands a server only the variables that it is told to, and the hook sees them all. */
    return format(
        arena,
        "[mcp_servers.telos]\ncommand = %s\nargs = [%s]\n"
        "tools.telos_verify_changes.approval_mode = \"approve\" # Telos gates and sandboxes each check\n"
        "tool_timeout_sec = 3600 # a project's checks can take longer than the default\n"
        "env_vars = [\"TELOS_STATE_DIR\", \"XDG_STATE_HOME\", \"XDG_CONFIG_HOME\", \"XDG_CACHE_HOME\"]\n",
        toml_quote(arena, program), list_join(arena, quoted.items, ", "));
}

static bool edit_toml_server(struct settings *settings, struct settings_file *file, const char *program,
                             struct err *err)
{
    struct arena *arena = settings->arena;
    struct toml doc;
    if (!toml_parse(arena, file->after, &doc, err))
        return false;
    const struct toml_statement *hooks = toml_find(&doc, LIST("features", "hooks"));
    settings->hooks_off = hooks && str_eq(hooks->value, STR("false"));
    const struct toml_statement *servers = toml_find(&doc, LIST("mcp_servers"));
    if (servers && servers->value.ptr) {
        settings->server_obstacle = "mcp_servers is an inline table; write it as [mcp_servers.NAME] tables";
    } else if (toml_find_below(&doc, LIST("mcp_servers", "telos"))) {
        const struct toml_statement *command = toml_find(&doc, LIST("mcp_servers", "telos", "command"));
        const struct toml_statement *args = toml_find(&doc, LIST("mcp_servers", "telos", "args"));
        const char *current = command ? toml_string(arena, command->value) : NULL;
        bool serves_mcp =
            args && (str_contains(args->value, STR("\"mcp\"")) || str_contains(args->value, STR("'mcp'")));
        if (found_server(settings, current, serves_mcp) && command && !equal(current, program))
            file->after = program ? toml_replace(&doc, command, toml_quote(arena, program))
                                  : toml_remove(&doc, LIST("mcp_servers", "telos"));
    } else if (program) {
        file->after = toml_append(&doc, server_toml(arena, program, LIST("mcp")));
    }
    return true;
}

static bool edit_json(struct settings *settings, struct settings_file *file, const char *program,
                      bool (*change)(const struct edit *edit, struct err *err), struct err *err)
{
    struct edit edit = { settings, program };
    struct str text;
    if (!jsonc_parse(settings->arena, file->after, &edit.doc, err) || !change(&edit, err) ||
        !jsonc_write(&edit.doc, &text, err))
        return false;
    if (!str_eq(text, edit.doc.text))
        file->after = text;
    return true;
}

static bool load(struct settings *settings, const char *path, struct err *err)
{
    if (settings->file_count && equal(settings->files[0].path, path))
        return true;
    struct settings_file *file = &settings->files[settings->file_count++];
    *file = (struct settings_file){ path, STR("") };
    if (!file_read(settings->arena, path, MAX_SETTINGS_BYTES, &file->before, err) &&
        err->code != ERR_NOT_FOUND)
        return false;
    file->after = file->before;
    return true;
}

bool settings_plan(struct arena *arena, const struct target *target, const char *home, const char *program,
                   struct settings *settings, struct err *err)
{
    *settings = (struct settings){ arena, target };
    if (!load(settings, target_hooks_path(arena, target, home), err) ||
        !load(settings, target_server_path(arena, target, home), err))
        return false;
    struct settings_file *hooks = settings->files, *server = hooks + settings->file_count - 1;
    if (!edit_json(settings, hooks, program, edit_hooks, err))
        return fail_in(err, "%s", hooks->path);
    bool planned = ends_with(server->path, ".toml")
                       ? edit_toml_server(settings, server, program, err)
                       : edit_json(settings, server, program, edit_json_server, err);
    return planned || fail_in(err, "%s", server->path);
}

bool settings_changed(const struct settings *settings)
{
    for (size_t i = 0; i < settings->file_count; i++)
        if (!str_eq(settings->files[i].before, settings->files[i].after))
            return true;
    return false;
}

/* Hosts go on to keep credentials in these files, so a new one is private. */
static bool save_file(struct arena *arena, const struct settings_file *file, struct err *err)
{
    bool is_new = !is_file(file->path);
    return file_save(arena, file->path, file->after, err) &&
           (!is_new || chmod(file->path, 0600) == 0 || fail_errno(err, "cannot protect %s", file->path));
}

bool settings_save(const struct settings *settings, struct err *err)
{
    for (const struct settings_file *file = settings->files; file < settings->files + settings->file_count;
         file++) {
        if (str_eq(file->before, file->after))
            continue;
        /* A running host writes these files too. */
        struct str now = file->before;
        if (is_file(file->path) && !file_read(settings->arena, file->path, MAX_SETTINGS_BYTES, &now, err))
            return false;
        if (!str_eq(now, file->before))
            return fail(err, ERR_IO, "%s changed meanwhile; run the command again", file->path);
        if (!save_file(settings->arena, file, err))
            return false;
    }
    return true;
}
