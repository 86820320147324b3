#include "gate/foresee.h"

#include "base/system/file.h"
#include "base/system/git.h"
#include "base/system/path.h"
#include "base/text/text.h"
#include "gate/searches.h"
#include "secrets/paths.h"
#include "shell/shell.h"
#include "snapshot/lines.h"

#define MAX_COMPARED_BYTES (16 * MIB)
/* In a short file, an ordinary edit may change most lines. */
#define LINES_OF_SMALL_EDIT 3

static void add_path(struct effects *effects, enum access_kind kind, const char *path, bool is_recursive)
{
    struct access access = { kind, path, is_recursive, .shown = true, .command = NO_COMMAND };
    effects_access(effects, access);
}

static void add_paths(struct effects *effects, const struct action *action, struct strings paths,
                      enum access_kind kind)
{
    LIST_EACH (path, paths.items) {
        const char *name = path_resolve_parent(effects->arena, action->cwd, path);
        if (kind == ACCESS_DELETE || kind == ACCESS_MOVE) {
            add_path(effects, kind, name, true);
            continue;
        }
        /* Anything else follows a link. A read is judged under both names, since either may be a secret's. */
        const char *target = path_resolve(effects->arena, NULL, name);
        if (kind == ACCESS_READ && !equal(name, target))
            add_path(effects, kind, name, true);
        add_path(effects, kind, target, kind == ACCESS_READ);
    }
}

static struct strings texts_named(struct arena *arena, const struct json *input, const char *keys)
{
    struct strings texts = { 0 };
    JSON_EACH_MEMBER (member, input) {
        if (!among(member->key.ptr, keys))
            continue;
        if (json_cstr(member->value))
            strings_add(arena, &texts, json_cstr(member->value));
        else
            strings_add_list(arena, &texts, json_to_strings(arena, member->value).items);
    }
    return texts;
}

static bool name_has(const char *name, const char *const *words)
{
    LIST_EACH (word, words)
        if (strcasestr(name, word))
            return true;
    return false;
}

static void add_tool_command(struct effects *effects, const struct action *action, const char *verb)
{
    struct strings words = texts_named(effects->arena, action->input, "command cmd");
    if (!words.count ||
        !name_has(verb, LIST("shell", "bash", "exec", "command", "terminal", "process", "run")))
        return;
    const char *command = words.count > 1 ? shell_join(effects->arena, words.items) : words.items[0];
    shell_effects(effects, action->cwd, str_of(command));
}

static void add_tool_sql(struct effects *effects, const struct action *action)
{
    if (!name_has(action->tool, LIST("sql", "query", "migration", "postgres", "database")))
        return;
    LIST_EACH (sql, texts_named(effects->arena, action->input, "sql query statement").items) {
        const char *statement = sql_destructive_statement(effects->arena, str_of(sql));
        if (statement)
            effects_find(effects, "database.wipe", statement, NO_COMMAND);
    }
}

static void add_tool_paths(struct effects *effects, const struct action *action, const char *verb)
{
    struct arena *arena = effects->arena;
    struct strings paths = texts_named(arena, action->input, "path paths file_path filePath source");
    /* A path beside a repository or a bucket is not on this machine. */
    if (texts_named(arena, action->input, "repo owner bucket project_id").count)
        paths = (struct strings){ 0 };
    if (name_has(verb, LIST("delete", "remove")))
        add_paths(effects, action, paths, ACCESS_DELETE);
    else if (name_has(verb, LIST("write", "create_file")))
        add_paths(effects, action, paths, ACCESS_OVERWRITE);
    else if (name_has(verb, LIST("edit", "replace", "append")))
        add_paths(effects, action, paths, ACCESS_EDIT);
    else if (name_has(verb, LIST("move", "rename")))
        add_paths(effects, action, paths, ACCESS_MOVE);
    else if (name_has(verb, LIST("read", "upload", "content")))
        add_paths(effects, action, paths, ACCESS_READ);
    if (name_has(verb, LIST("move", "rename", "copy")))
        add_paths(effects, action, texts_named(arena, action->input, "destination"), ACCESS_OVERWRITE);
}

/* Of another server's tool we know only its name and arguments, which are usually plain enough. */
static void add_tool_effects(struct effects *effects, const struct action *action)
{
    const char *verb = action_tool_verb(action);
    add_tool_command(effects, action, verb);
    add_tool_sql(effects, action);
    add_tool_paths(effects, action, verb);
    effects->read_only = false;
}

static void add_local_addresses(struct effects *effects, const struct action *action)
{
    struct strings paths = { 0 };
    LIST_EACH (url, action->urls.items)
        if (starts_with(url, "file://"))
            strings_add(effects->arena, &paths, url + strlen("file://"));
    add_paths(effects, action, paths, ACCESS_READ);
}

/* A tool that writes a whole file has its text among its arguments. */
static struct str new_content(const struct action *action)
{
    LIST_EACH (key, LIST("content", "contents", "file_text"))
        if (json_get_cstr(action->input, key))
            return json_get_str(action->input, key);
    return (struct str){ 0 };
}

/* The hosts name an edit's two texts old_string and new_string, or much like that, alone or in a list. */
static struct str after_edits(struct arena *arena, struct str text, const struct json *edits)
{
    struct str old = { 0 }, new = { 0 };
    for (size_t i = 0; i < json_count(edits); i++) {
        struct json_member member = edits->items[i];
        old = starts_with(member.key.ptr, "old") ? json_str(member.value) : old;
        new = starts_with(member.key.ptr, "new") ? json_str(member.value) : new;
        text = after_edits(arena, text, member.value);
    }
    size_t at = old.len ? str_find(text, old) : STR_NOT_FOUND;
    if (at == STR_NOT_FOUND || text.len > GIT_MAX_HOOK_BYTES)
        return text;
    return str_of(format(arena, "%.*s%.*s%.*s", (int)at, text.ptr, STR_ARG(new),
                         STR_ARG(str_from(text, at + old.len))));
}

static void note_new_content(struct effects *effects, const struct action *action)
{
    struct access *access = effects->accesses.items;
    struct str before;
    if (action->kind == ACTION_SHELL || action->kind == ACTION_PATCH || effects->accesses.count != 1)
        return;
    if (access->kind == ACCESS_OVERWRITE) {
        access->content = new_content(action);
    } else if (access->kind == ACCESS_EDIT && new_content(action).ptr) {
        access->added = new_content(action);
        access->is_partial = action->kind == ACTION_EDIT;
    } else if (access->kind == ACCESS_EDIT &&
               (git_may_be_hook(access->path) || git_is_config(access->path)) &&
               file_read(effects->arena, access->path, GIT_MAX_HOOK_BYTES, &before, NULL)) {
        access->added = after_edits(effects->arena, before, action->input);
    }
}

/* Where a host gives an edit as the file's new text, only the text tells the two apart. */
static bool is_edit_in_disguise(struct arena *arena, const struct action *action)
{
    struct str before, after = new_content(action);
    const char *path = action->may_be_edit ? path_resolve(arena, action->cwd, *action->paths.items) : NULL;
    if (!path || !is_file(path))
        return false;
    if (!after.ptr)
        return true;
    if (!file_read(arena, path, MAX_COMPARED_BYTES, &before, NULL) || lines_are_binary(before))
        return false;
    struct survival survival = lines_survival(STR(""), before, after, MATCH_EXACTLY);
    bool is_small = survival.lost <= LINES_OF_SMALL_EDIT && survival.added && !is_secret_path(path);
    return is_small || !is_mostly_lost(survival);
}

/* A host's PowerShell tool is followed as if Bash had started it. */
static struct str command_line_of(struct arena *arena, const struct action *action)
{
    if (!equal(action->tool, "PowerShell"))
        return action->text;
    return str_of(shell_join(arena, LIST("pwsh", "-Command", str_dup(arena, action->text))));
}

struct effects foresee_effects(struct arena *arena, const struct action *action)
{
    struct effects effects = { arena };
    switch (action->kind) {
    case ACTION_SHELL:
        shell_effects(&effects, action->cwd, command_line_of(arena, action));
        break;
    case ACTION_PATCH:
        effects_of_patch(&effects, action->cwd, action->text, NO_COMMAND);
        break;
    case ACTION_WRITE:
        add_paths(&effects, action, action->paths,
                  is_edit_in_disguise(arena, action) ? ACCESS_EDIT : ACCESS_OVERWRITE);
        break;
    case ACTION_EDIT:
        add_paths(&effects, action, action->paths, ACCESS_EDIT);
        break;
    case ACTION_DELETE:
        add_paths(&effects, action, action->paths, ACCESS_DELETE);
        break;
    case ACTION_READ:
    case ACTION_BOOKKEEPING:
        effects.read_only = true;
        add_paths(&effects, action, action->paths, ACCESS_READ);
        add_paths(&effects, action, search_secret_files(arena, action), ACCESS_READ);
        break;
    case ACTION_FETCH:
        add_local_addresses(&effects, action);
        break;
    case ACTION_MCP:
    case ACTION_OTHER:
        add_paths(&effects, action, action->paths, ACCESS_READ);
        add_tool_effects(&effects, action);
        break;
    }
    note_new_content(&effects, action);
    return effects;
}
