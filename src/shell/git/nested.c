/* git, as far as it touches submodules and linked work trees. */
#include "base/system/file.h"
#include "base/system/path.h"
#include "shell/git/git.h"

/* A work tree may be named by the end of its path. */
static void find_work_tree(struct invocation *call, struct value *name)
{
    struct arena *arena = call->machine->arena;
    const char *path = target_path(call->machine, name);
    struct str lines =
        str_of(path && !file_exists(path) ? git_answer(call, LIST("worktree", "list", "--porcelain")) : NULL);
    for (struct str line; str_next_line(&lines, &line);)
        if (str_skip(&line, STR("worktree ")) && str_ends(line, str_of(format(arena, "/%s", name->text))))
            *name = value_of_text(str_dup(arena, line));
}

/* git refuses over unsaved files, but takes ignored ones along. */
static void remove_clean(struct invocation *call, struct values paths)
{
    const char *path = paths.count ? target_path(call->machine, paths.items) : NULL;
    if (path && is_file(path_join(call->machine->arena, path, ".git")))
        git_remove_ignored(call, path_resolve(call->machine->arena, NULL, path));
    target_touch_all(call, paths, ACCESS_MOVE, TOUCH_RECURSIVE);
}

/* `git worktree remove --force`, `git submodule deinit --force` */
void git_checkouts(struct invocation *call, const struct options *options)
{
    const char *verb = values_text_at(options->operands, 0);
    struct values paths = values_from(options->operands, 1);
    if (equal(verb, "add") && paths.count) {
        const struct value *folder = &paths.items[equal(call->name, "git submodule") ? paths.count - 1 : 0];
        target_touch(call, folder, ACCESS_CREATE, 0);
        target_note_made(call->machine, folder);
    }
    if (equal(verb, "remove") && paths.count)
        find_work_tree(call, paths.items);
    if (among(verb, "remove deinit") && options_have(options, "-f --force"))
        target_touch_all(call, paths, ACCESS_DELETE, TOUCH_RECURSIVE | TOUCH_STRICT);
    else if (equal(verb, "remove"))
        remove_clean(call, paths);
}

/* `git submodule foreach COMMAND`, and `update --force`, which is a forced checkout in each. */
static void in_submodules(struct invocation *call, const char *command, struct values paths)
{
    struct machine *machine = call->machine;
    struct str folders;
    if (!shell_ask(call, LIST("git", "submodule", "--quiet", "foreach", "--recursive", "pwd -P"), STR(""),
                   &folders))
        folders = STR("?");
    for (struct str line; str_next_line(&folders, &line);) {
        const char *folder = str_dup(machine->arena, line);
        bool named = !paths.count || *folder != '/';
        VEC_EACH (path, &paths)
            named = named || !target_path(machine, path) || path->globs ||
                    path_within(folder, path_resolve(machine->arena, NULL, target_path(machine, path)));
        struct scope outer = scope_enter(machine);
        machine->scope.cwd = *folder == '/' ? folder : NULL;
        if (named)
            shell_run_source(machine, str_of(command), call->in, call->out);
        scope_leave(machine, outer);
    }
}

void git_submodule(struct invocation *call, const struct options *options)
{
    struct options outer = options_parse(call->machine, values_from(call->args, 1), NULL, OPTIONS_FIRST);
    struct options inner = options_parse(call->machine, values_from(outer.operands, 1), NULL, OPTIONS_FIRST);
    const char *verb = values_text_at(options->operands, 0);
    if (equal(verb, "foreach"))
        in_submodules(call, values_joined(call->machine, inner.operands).text, (struct values){ 0 });
    else if (equal(verb, "update") && options_have(options, "-f --force"))
        in_submodules(call, "git checkout --force", values_from(options->operands, 1));
    else
        git_checkouts(call, options);
}
