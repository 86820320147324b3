#include "gate/facts.h"

#include "base/path.h"
#include "base/text.h"
#include "gate/authority.h"
#include "gate/loss/loss.h"
#include "gate/protected.h"
#include "gate/shell/shell.h"

static void add_paths(struct effects *effects, const struct action *action, struct strings paths,
                      enum access_kind kind)
{
    LIST_EACH (path, paths.items) {
        bool unlinks = kind == ACCESS_DELETE || kind == ACCESS_MOVE;
        const char *name = path_resolve_parent(effects->arena, action->cwd, path),
                   *target = path_resolve(effects->arena, NULL, name);
        if (unlinks || (kind == ACCESS_READ && !equal(name, target)))
            effects_access(
                effects,
                (struct access){
                    .kind = kind, .path = name, .recursive = true, .shown = true, .command = NO_COMMAND });
        if (!unlinks)
            effects_access(effects, (struct access){ .kind = kind,
                                                     .path = target,
                                                     .recursive = kind == ACCESS_READ,
                                                     .shown = true,
                                                     .command = NO_COMMAND });
    }
}

static struct strings texts_named(struct arena *arena, const struct json *input, const char *keys)
{
    struct strings texts = { 0 };
    JSON_EACH_MEMBER (member, input)
        if (among(member->key.ptr, keys))
            strings_add_list(arena, &texts,
                             json_cstr(member->value) ? LIST(json_cstr(member->value))
                                                      : json_to_strings(arena, member->value).items);
    return texts;
}

static bool name_has(const char *name, const char *const *words)
{
    LIST_EACH (word, words)
        if (strcasestr(name, word))
            return true;
    return false;
}

/* Of another server's tool we know only its name and arguments, which are usually plain enough. */
static void add_tool_effects(struct effects *effects, const struct action *action)
{
    struct arena *arena = effects->arena;
    const char *tool = action->tool;
    for (const char *at = tool; (at = strstr(at, "__")); at++)
        tool = at + 2;
    struct strings commands = texts_named(arena, action->input, "command cmd"),
                   paths = texts_named(arena, action->input, "path paths file_path filePath source");
    if (commands.count &&
        name_has(tool, LIST("shell", "bash", "exec", "command", "terminal", "process", "run")))
        shell_effects(effects, action->cwd,
                      str_of(commands.count > 1 ? shell_join(arena, commands.items) : *commands.items));
    LIST_EACH (sql, name_has(action->tool, LIST("sql", "query", "migration", "postgres", "database"))
                        ? texts_named(arena, action->input, "sql query statement").items
                        : NULL)
        if (sql_destructive_statement(arena, str_of(sql)))
            effects_find(effects, "database.wipe", sql_destructive_statement(arena, str_of(sql)), NO_COMMAND);
    /* A path beside a repository or a bucket is not on this machine. */
    if (texts_named(arena, action->input, "repo owner bucket project_id").count)
        paths = (struct strings){ 0 };
    if (name_has(tool, LIST("delete", "remove")))
        add_paths(effects, action, paths, ACCESS_DELETE);
    else if (name_has(tool, LIST("write", "create_file")))
        add_paths(effects, action, paths, ACCESS_OVERWRITE);
    else if (name_has(tool, LIST("edit", "replace", "append")))
        add_paths(effects, action, paths, ACCESS_EDIT);
    else if (name_has(tool, LIST("move", "rename")))
        add_paths(effects, action, paths, ACCESS_MOVE);
    else if (name_has(tool, LIST("read", "upload", "content")))
        add_paths(effects, action, paths, ACCESS_READ);
    add_paths(effects, action,
              name_has(tool, LIST("move", "rename", "copy"))
                  ? texts_named(arena, action->input, "destination")
                  : (struct strings){ 0 },
              ACCESS_OVERWRITE);
    effects->read_only = false;
}

static void add_effects(struct effects *effects, const struct action *action)
{
    static const enum access_kind path_kinds[] = { [ACTION_WRITE] = ACCESS_OVERWRITE,
                                                   [ACTION_EDIT] = ACCESS_EDIT,
                                                   [ACTION_DELETE] = ACCESS_DELETE,
                                                   [ACTION_OTHER] = ACCESS_READ };
    struct strings local = { 0 };
    effects->read_only = action->kind == ACTION_READ || action->kind == ACTION_BOOKKEEPING;
    if (action->kind == ACTION_SHELL)
        shell_effects(effects, action->cwd, action->text);
    else if (action->kind == ACTION_PATCH)
        effects_of_patch(effects, action->cwd, action->text, NO_COMMAND);
    else if (action->kind == ACTION_MCP || action->kind == ACTION_OTHER)
        add_tool_effects(effects, action);
    else
        add_paths(effects, action, action->paths, path_kinds[action->kind]);
    LIST_EACH (url, action->urls.items)
        if (starts_with(url, "file://"))
            strings_add(effects->arena, &local, url + strlen("file://"));
    add_paths(effects, action, local, ACCESS_READ);
}

/* A tool that writes a whole file has its text among its arguments. */
static void note_new_content(struct effects *effects, const struct action *action)
{
    if (action->kind == ACTION_SHELL || effects->accesses.count != 1 ||
        effects->accesses.items->kind != ACCESS_OVERWRITE)
        return;
    LIST_EACH (key, LIST("content", "contents"))
        if (json_get_cstr(action->input, key))
            effects->accesses.items->content = json_get_str(action->input, key);
}

/* One of Telos's own tools that may change files. It passes the gate itself, but is watched like any call. */
static bool is_working_tool(struct arena *arena, const struct command *const *table,
                            const struct action *action)
{
    if (action->kind != ACTION_BOOKKEEPING || !starts_with(action->tool, "mcp__"))
        return false;
    COMMAND_EACH (command, table)
        if (command->toolset && command->effect != EFFECT_READS && command->effect != EFFECT_NETWORK &&
            ends_with(action->tool, command_tool_name(arena, command)))
            return true;
    return false;
}

static bool needs_owner(struct arena *arena, const struct command *const *table, const char *const *words)
{
    size_t used = 0;
    const struct command *command = command_match(table, words, &used);
    bool needed = command ? command->owner_only
                          : words[0] && (strchr(words[0], '$') || (words[1] && strchr(words[1], '$')));
    for (words += used; command && *words && !equal(*words, "--"); words++) {
        if (among(*words, "--help -h"))
            return false;
        const struct param *param =
            command_param(command, str_replace(arena, str_slice(str_of(*words), 2, strcspn(*words, "=")),
                                               STR("-"), STR("_")));
        needed = needed || (starts_with(*words, "--") && param && param->owner_only);
    }
    return needed;
}

static void set_command(struct json *entry, size_t command)
{
    if (command != NO_COMMAND)
        json_set_size(entry, "command", command);
}

static struct json *facts_json(struct arena *arena, const struct action *action,
                               const struct effects *effects)
{
    struct json *facts = json_new_object(arena);
    json_set_cstr(facts, "project", action->project);
    json_set_bool(facts, "read_only", effects->read_only && !effects->steps_run);
    if (action->authority)
        json_set(facts, "run", authority_facts(arena, action, effects));
    struct json *commands = json_set_array(facts, "commands"), *accesses = json_set_array(facts, "accesses"),
                *findings = json_set_array(facts, "findings");
    VEC_EACH (argv, &effects->commands)
        json_push(commands, json_new_list(arena, argv->items));
    VEC_EACH (access, &effects->accesses) {
        if (access->kind == ACCESS_READ && !access->shown)
            continue;
        struct json *entry = json_push_object(accesses);
        json_set_cstr(entry, "kind", access_names[access->kind]);
        json_set_cstr(entry, "path", access->path);
        if (access->recursive)
            json_set_bool(entry, "recursive", true);
        set_command(entry, access->command);
    }
    VEC_EACH (finding, &effects->findings) {
        struct json *entry = json_push_object(findings);
        json_set_cstr(entry, "rule", finding->rule);
        json_set_cstr(entry, "detail", finding->detail);
        json_set_optional(entry, "path", finding->path);
        set_command(entry, finding->command);
    }
    return facts;
}

static bool is_denied(const struct effects *effects)
{
    VEC_EACH (finding, &effects->findings)
        if (rule_find(finding->rule)->decision == DECISION_DENY)
            return true;
    return false;
}

struct json *facts_gather(struct arena *arena, const struct command *const *table,
                          const struct action *action, const struct policy *policy, struct stakes *stakes)
{
    struct effects effects = { arena };
    add_effects(&effects, action);
    note_new_content(&effects, action);
    *stakes = (struct stakes){ .runs_telos = is_working_tool(arena, table, action) };
    VEC_EACH (argv, &effects.commands) {
        if (!equal(*argv->items, "telos"))
            continue;
        stakes->runs_telos = true;
        if (needs_owner(arena, table, argv->items + 1))
            effects_find(&effects, "telos.owner-only", shell_join(arena, argv->items),
                         (size_t)(argv - effects.commands.items));
    }
    if (effects.accesses.count || effects.discards.count || effects.lost_refs.count) {
        struct places places = places_find(arena, action->project);
        find_protected(&places, &effects);
        if (!is_denied(&effects))
            find_losses(&places, action, policy->undo, &effects, stakes);
    }
    return facts_json(arena, action, &effects);
}
