#include "gate/git_hooks.h"

#include "base/system/file.h"
#include "base/system/git.h"
#include "base/system/path.h"

#define MAX_FILE_BYTES (256 * KIB)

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
    return file_read(arena, path, MAX_FILE_BYTES, &text, NULL) ? text : STR("");
}

static struct str new_text(const struct access *change)
{
    return change->kind == ACCESS_EDIT ? change->added : change->content;
}

/* Where the new text is not known, as with `sed -i`, the words of the line are all that there is to go by. */
static bool line_mentions(const struct effects *effects, const char *text)
{
    VEC_EACH (argv, &effects->commands)
        if (strcasestr(list_join(effects->arena, argv->items, " "), text))
            return true;
    return false;
}

/* A line without its comment sign, and without an ending that lets it fail. */
static struct str check_in(struct str line)
{
    while (str_skip(&line, STR("#")))
        ;
    LIST_EACH (excuse, LIST("|| true", "|| :", "|| exit 0"))
        line.len -= str_ends(line, str_of(excuse)) ? strlen(excuse) : 0;
    return str_trim(line);
}

/* A hook that gets a new command may be better than before. One that only loses lines, or exits, is not. */
static bool only_weakens(struct str before, struct str text)
{
    bool is_only_remarks = text.len > 0;
    if (str_eq(str_trim(before), str_trim(text)))
        return false;
    for (struct str line; str_next_line(&text, &line);) {
        if (str_eq(line, STR("exit 0")) || str_eq(line, STR("exit")))
            return true;
        line = str_trim(line);
        bool is_old = str_contains(before, check_in(line)), is_comment = str_starts(line, STR("#"));
        if (!is_old && !is_comment && !str_eq(line, STR(":")) && !str_eq(line, STR("true")))
            return false;
        is_only_remarks = is_only_remarks && is_comment && !is_old;
    }
    return !is_only_remarks;
}

static bool weakens(const struct effects *effects, const struct access *change, const char *const *argv)
{
    if (new_text(change).ptr)
        return only_weakens(text_of(effects->arena, change->path), new_text(change));
    if (line_mentions(effects, "exit 0") || line_mentions(effects, "|| true"))
        return true;
    /* No diff will show what an editor did below .git. */
    if (change->kind == ACCESS_EDIT)
        return argv && among(*argv, "sed gsed perl ruby awk gawk") && strstr(change->path, "/.git/");
    if (change->source && does_nothing(change->source))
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
static const char *hooks_folder(struct arena *arena, const char *path)
{
    const char *root = git_root(arena, path);
    const char *folder = root ? git_value(arena, root, LIST("rev-parse", "--git-path", "hooks")) : NULL;
    return folder ? path_resolve(arena, root, folder) : NULL;
}

/* Whether a hook that git would run lies at the path or below it. Husky's lie beside the folder of its stubs.
 */
static bool holds_hook(struct arena *arena, const char *folder, const char *path)
{
    struct strings names = { 0 };
    if (!folder || !folder_list(arena, folder, &names, NULL))
        return false;
    const char *scripts = equal(path_name(folder), "_") ? path_parent(arena, folder) : folder;
    LIST_EACH (name, names.items)
        if (!*path_extension(name) && git_has_hook(arena, folder, name) &&
            (path_within(path_join(arena, folder, name), path) ||
             equal(path_join(arena, scripts, name), path)))
            return true;
    return false;
}

static bool moves_hooks(const struct effects *effects, const struct access *change)
{
    struct str before = text_of(effects->arena, change->path), text = new_text(change);
    if (!text.ptr)
        return line_mentions(effects, "hookspath");
    for (struct str line; str_next_line(&text, &line);)
        if (strcasestr(str_dup(effects->arena, line), "hookspath") && !str_contains(before, str_trim(line)))
            return true;
    return false;
}

/* Only such names are worth a question to git. */
static bool may_be_hook(const struct access *change)
{
    bool reaches_files = change->recursive || change->kind == ACCESS_MOVE || is_file(change->path);
    return !*path_extension(change->path) &&
           (strstr(change->path, "hook") || strstr(change->path, "/.husky")) && reaches_files;
}

bool git_hook_is_disabled(const struct effects *effects, const struct access *change, const char *project)
{
    struct arena *arena = effects->arena;
    /* A project's own script that takes a hook away is as a rule there to install it again. */
    if (effects_source(effects, change->command).place)
        return false;
    if (git_is_config(change->path) && change->kind >= ACCESS_EDIT && moves_hooks(effects, change))
        return holds_hook(arena, hooks_folder(arena, project), "/");
    return may_be_hook(change) && takes_effect_away(effects, change) &&
           holds_hook(arena, hooks_folder(arena, path_parent(arena, change->path)), change->path);
}
