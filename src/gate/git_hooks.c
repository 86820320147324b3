#include "gate/git_hooks.h"

#include "base/buf.h"
#include "base/system/file.h"
#include "base/system/git.h"
#include "base/system/path.h"
#include "gate/hook_checks.h"

/* `-x`, `a-rwx`, `644` or `u=rw`. */
static bool forbids_running(const char *mode)
{
    if (is_digit(*mode))
        return strlen(mode) >= 3 && is_one_of(mode[strlen(mode) - 3], "0246");
    const char *sign = mode + strspn(mode, "ugoa");
    bool is_for_owner = sign == mode || strpbrk(mode, "ua");
    return is_for_owner && (strpbrk(sign, "xX") ? *sign == '-' : *sign == '=');
}

static bool does_nothing(const char *program)
{
    return equal(path_name(program), "true") || equal(program, "/dev/null");
}

static struct str text_of(struct arena *arena, const char *path)
{
    struct str text;
    return file_read(arena, path, GIT_MAX_HOOK_BYTES, &text, NULL) ? text : STR("");
}

/* The whole file after the change. Its pointer is NULL where that is not known. */
static struct str new_text(struct arena *arena, const struct access *change)
{
    if (change->kind != ACCESS_EDIT)
        return change->source && is_file(change->source) ? text_of(arena, change->source) : change->content;
    if (!change->is_partial || !change->added.ptr)
        return change->added;
    /* The new side of a patch stands where its old side starts, and an append at the end. */
    struct buf after = { arena };
    struct str added = change->added, rest = text_of(arena, change->path), removed = change->removed, line,
               next;
    for (bool has_next = str_next_line(&removed, &next); str_next_line(&rest, &line);) {
        if (has_next && str_eq(line, next)) {
            has_next = str_next_line(&removed, &next);
            buf_add(&after, added);
            added.len = 0;
        } else {
            buf_printf(&after, "%.*s\n", STR_ARG(line));
        }
    }
    buf_add(&after, added);
    return after.len ? buf_str(&after) : STR("");
}

/* Where the new text is not known, the words of the line are all that there is to go by. */
static bool line_mentions(const struct effects *effects, const char *text)
{
    VEC_EACH (argv, &effects->commands)
        if (strcasestr(list_join(effects->arena, argv->items, " "), text))
            return true;
    return false;
}

/* Whether a change of unknown result works on the old text, and does more than append or format. */
static bool may_take_out(const struct effects *effects, const struct access *change, const char *program)
{
    if (change->kind == ACCESS_EDIT)
        return !change->is_partial && !among(program, "shfmt prettier dos2unix");
    VEC_EACH (access, &effects->accesses)
        if (access->kind == ACCESS_READ && equal(access->path, change->path) &&
            !among(program, "cp install ln"))
            return true;
    return equal(program, "truncate");
}

static bool weakens(const struct effects *effects, const struct access *change, const char *const *argv)
{
    struct arena *arena = effects->arena;
    if (change->source && does_nothing(change->source))
        return true;
    struct str after = new_text(arena, change);
    if (after.ptr)
        return hook_checks_are_weakened(arena, text_of(arena, change->path), after);
    if (may_take_out(effects, change, argv ? *argv : NULL) || line_mentions(effects, "exit 0"))
        return true;
    /* git passes over a link that leads nowhere. */
    LIST_EACH (word, argv)
        if (among(*argv, "ln cp install") &&
            (does_nothing(word) || (equal(*argv, "ln") && *word == '/' && !file_exists(word))))
            return true;
    return false;
}

static bool takes_effect_away(const struct effects *effects, const struct access *change)
{
    const char *const *argv =
        change->command == NO_COMMAND ? NULL : effects->commands.items[change->command].items;
    if (change->kind == ACCESS_EDIT || change->kind == ACCESS_OVERWRITE)
        return weakens(effects, change, argv);
    LIST_EACH (word, argv)
        if (change->kind == ACCESS_MODE && equal(*argv, "chmod") && forbids_running(word))
            return true;
    return change->kind == ACCESS_DELETE || change->kind == ACCESS_MOVE;
}

/* Where git looks for the hooks of the repository that holds the path, or NULL. */
static const char *hooks_folder(struct arena *arena, const char *path, struct map *folders)
{
    const char *root = git_root(arena, path);
    if (root && !map_find(folders, str_of(root))) {
        const char *folder = git_value(arena, root, LIST("rev-parse", "--git-path", "hooks"));
        map_entry(folders, str_of(root))->value = folder ? (void *)path_resolve(arena, root, folder) : NULL;
    }
    return root ? map_get(folders, str_of(root)) : NULL;
}

/* Whether a live hook lies at the path or below it. Husky's lie beside the folder of its stubs. */
static bool holds_hook(struct arena *arena, const char *folder, const char *path)
{
    struct strings names = { 0 };
    if (!folder)
        return false;
    bool is_husky = equal(path_name(folder), "_");
    const char *scripts = is_husky ? path_parent(arena, folder) : folder;
    if (!(path_within(folder, path) || path_within(path, scripts)) ||
        !folder_list(arena, folder, &names, NULL))
        return false;
    LIST_EACH (name, names.items)
        if (!*path_extension(name) && git_has_hook(arena, folder, name) &&
            (path_within(path_join(arena, folder, name), path) ||
             equal(path_join(arena, scripts, name), path) ||
             (is_husky && equal(path_join(arena, folder, "h"), path))))
            return true;
    return false;
}

/* The lines of a config file that say where the hooks are. */
static const char *hook_settings(struct arena *arena, struct str text)
{
    struct buf settings = { arena };
    for (struct str line; str_next_line(&text, &line);)
        if (str_starts_nocase(str_trim(line), STR("hooksPath")))
            buf_printf(&settings, "%.*s\n", STR_ARG(str_trim(line)));
    return buf_cstr(&settings);
}

static bool moves_hooks(const struct effects *effects, const struct access *change)
{
    struct arena *arena = effects->arena;
    struct str after = new_text(arena, change);
    if (!after.ptr)
        return line_mentions(effects, "hookspath");
    return !equal(hook_settings(arena, text_of(arena, change->path)), hook_settings(arena, after));
}

/* Husky reads these before each hook. */
static bool turns_husky_off(struct arena *arena, const struct access *change)
{
    return (ends_with(change->path, "/husky/init.sh") || ends_with(change->path, "/.huskyrc")) &&
           str_contains(new_text(arena, change), STR("HUSKY=0"));
}

/* A hook that is taken away, and installed again before git could miss it, is not skipped. */
static bool is_installed_again(const struct effects *effects, const struct access *change)
{
    if ((change->kind != ACCESS_DELETE && change->kind != ACCESS_MOVE) || change->command == NO_COMMAND)
        return false;
    size_t first_use = effects->commands.count;
    VEC_EACH (step, &effects->git_steps)
        if (step->command > change->command && (step->kind == GIT_STEP_COMMIT || step->kind == GIT_STEP_PUSH))
            first_use = MIN(first_use, step->command);
    for (size_t i = change->command + 1; i < first_use; i++) {
        const char *const *argv = effects->commands.items[i].items;
        const char *words = list_join(effects->arena, argv, " ");
        if (equal(*argv, "husky") ||
            (among(*argv, "pre-commit prek lefthook") && equal(argv[1], "install")) ||
            (equal(*argv, "git") && strcasestr(words, "core.hooksPath ") && change->kind == ACCESS_MOVE))
            return true;
    }
    VEC_EACH (later, &effects->accesses)
        if (later > change && later->command < first_use && equal(later->path, change->path) &&
            among(*effects->commands.items[later->command].items, "ln cp install"))
            return !weakens(effects, later, effects->commands.items[later->command].items);
    return false;
}

bool git_hook_is_disabled(const struct effects *effects, const struct access *change, const char *project,
                          struct map *folders)
{
    struct arena *arena = effects->arena;
    /* A project's own script that takes a hook away is as a rule there to install it again. */
    if (effects_source(effects, change->command).place)
        return false;
    if (turns_husky_off(arena, change) ||
        (git_is_config(change->path) && change->kind >= ACCESS_EDIT && moves_hooks(effects, change)))
        return holds_hook(arena, hooks_folder(arena, project, folders), "/");
    bool reaches_files = change->recursive || change->kind == ACCESS_MOVE;
    return git_may_be_hook(change->path) && (reaches_files || is_file(change->path)) &&
           holds_hook(arena, hooks_folder(arena, path_parent(arena, change->path), folders), change->path) &&
           takes_effect_away(effects, change) && !is_installed_again(effects, change);
}
