/* The discarding commands of Mercurial, Subversion and Jujutsu. */
#include "base/system/file.h"
#include "base/system/path.h"
#include "shell/git/git.h"

#define MAX_COMPARED_FILES 8
#define SVN_STATUS_COLUMNS 8

static void report_unknown(struct invocation *call, const char *verb)
{
    struct value what = { .text = format(call->machine->arena, "%s (its status cannot be read)", verb),
                          .pattern = "",
                          .unknown = true };
    target_touch(call, &what, ACCESS_DELETE, TOUCH_STRICT);
}

/* The lines that `words` and then `args` print. False unless this is a working copy, and they are known. */
static bool ask_status(struct invocation *call, const char *const *words, struct values args,
                       struct str *lines)
{
    struct machine *machine = call->machine;
    const char *marker = format(machine->arena, ".%s", call->name);
    struct values argv = values_prefixed(machine, words, pathnames_expand(machine, args));
    VEC_EACH (arg, &argv)
        if (arg->unknown)
            return false;
    return machine->scope.cwd && path_find_upward(machine->arena, machine->scope.cwd, LIST(marker)) &&
           shell_ask(call, values_text(machine, argv).items, STR(""), lines);
}

/* `show` prints the saved content, by which a session's own edits are told from the owner's. It may be NULL.
 */
static void put_back(struct invocation *call, const char *path, const char *const *show)
{
    struct str content = { 0 };
    if (show && !shell_ask(call, show, STR(""), &content))
        content = (struct str){ 0 };
    target_replace(call, path, content);
}

/* `states` are flags of `hg status`. Modified files are put back, and any others are deleted. */
static void hg_discard(struct invocation *call, const struct options *options, const char *states,
                       struct values paths)
{
    struct arena *arena = call->machine->arena;
    struct values args = { 0 };
    struct str records;
    size_t count = 0;
    VEC_EACH (option, &options->given)
        if (among(option->flag, "-I -X --include --exclude")) {
            VEC_PUSH(arena, &args, value_of_text(option->flag));
            VEC_PUSH(arena, &args, option->value);
        }
    VEC_PUSH(arena, &args, value_of_text("--"));
    VEC_EACH (path, &paths)
        VEC_PUSH(arena, &args, *path);
    if (!ask_status(call, LIST("hg", "status", "--config", "commands.status.relative=yes", "-0", states),
                    args, &records)) {
        report_unknown(call, options->operands.items->text);
        return;
    }
    for (struct str record; str_next(&records, '\0', &record) && record.len > 2;) {
        const char *path = path_normal(arena, call->machine->scope.cwd, record.ptr + 2);
        if (*record.ptr == 'M')
            put_back(call, path, ++count <= MAX_COMPARED_FILES ? LIST("hg", "cat", "--", path) : NULL);
        else
            target_touch_path(call, path, ACCESS_DELETE, 0);
    }
}

static const char *hg_purged_states(const struct options *options)
{
    if (options_have(options, "--all"))
        return "-ui";
    return options_have(options, "-i --ignored") ? "-i" : "-u";
}

/* Without --no-backup, a revert keeps each file as NAME.orig. */
static enum truth run_hg(struct invocation *call)
{
    struct machine *machine = call->machine;
    struct options options =
        options_parse(machine,
                      options_spell_out(machine, call->args,
                                        "--no-backup --clean --force --all --ignored --print --dry-run"),
                      call->program->valued, OPTIONS_ANYWHERE);
    const char *verb = values_text_at(options.operands, 0);
    const struct value *folder = options_value(&options, "-R --repository --cwd");
    struct values paths = values_from(options.operands, 1), none = { 0 };
    struct scope outer = scope_enter(machine);
    if (folder)
        scope_move(machine, folder);
    if (options_have(&options, "-n --dry-run -h --help"))
        verb = NULL;
    if ((among(verb, "revert rev reve rever") && options_have(&options, "-C --no-backup")) ||
        (among(verb, "remove rm") && options_have(&options, "-f --force") &&
         !options_have(&options, "-A --after")))
        hg_discard(call, &options, "-m", paths);
    else if ((among(verb, "update up checkout co") && options_have(&options, "-C --clean")) ||
             (among(verb, "strip debugstrip") && options_have(&options, "-f --force") &&
              !options_have(&options, "-k --keep")))
        hg_discard(call, &options, "-m", none);
    else if (among(verb, "purge clean") && !options_have(&options, "-p -0 --print --print0 --dirs"))
        hg_discard(call, &options, hg_purged_states(&options), paths);
    scope_leave(machine, outer);
    return invocation_print_unknown(call);
}

/* `states` are letters of the first column of `svn status`. */
static void svn_discard(struct invocation *call, const struct options *options, const char *states,
                        const char *depth)
{
    struct arena *arena = call->machine->arena;
    struct str lines;
    size_t count = 0;
    if (options_have(options, "--targets") ||
        !ask_status(call, LIST("svn", "status", "--no-ignore", "--ignore-externals", "--depth", depth, "--"),
                    values_from(options->operands, 1), &lines)) {
        report_unknown(call, options->operands.items->text);
        return;
    }
    for (struct str line; str_next_line(&lines, &line);) {
        if (line.len <= SVN_STATUS_COLUMNS || !is_one_of(*line.ptr, states))
            continue;
        const char *path =
            path_normal(arena, call->machine->scope.cwd, str_dup(arena, str_from(line, SVN_STATUS_COLUMNS)));
        if (*line.ptr == 'M')
            put_back(call, path,
                     ++count <= MAX_COMPARED_FILES ? LIST("svn", "cat", "-r", "BASE", "--", path) : NULL);
        else
            target_touch_path(call, path, ACCESS_DELETE, TOUCH_RECURSIVE);
    }
}

static enum truth run_svn(struct invocation *call)
{
    struct options options = options_of(call);
    const char *verb = options_have(&options, "-h --help") ? NULL : values_text_at(options.operands, 0),
               *first = values_text_at(options.operands, 1);
    const struct value *depth = options_value(&options, "--depth");
    const char *reach = options_have(&options, "-R --recursive") ? "infinity" : "empty";
    bool removes = among(verb, "delete del remove rm"),
         is_address = first && (strstr(first, "://") || *first == '^');
    if (equal(verb, "revert"))
        svn_discard(call, &options, options_have(&options, "--remove-added") ? "MCRA" : "MCR",
                    depth ? depth->text : reach);
    else if (removes && is_address)
        shell_report(call, "git.push-delete", "%s", first);
    else if (removes && options_have(&options, "--force") && !options_have(&options, "--keep-local"))
        svn_discard(call, &options, "MCRA?I", "infinity");
    if (equal(verb, "cleanup") && options_have(&options, "--remove-unversioned"))
        svn_discard(call, &options, "?", "infinity");
    if (equal(verb, "cleanup") && options_have(&options, "--remove-ignored"))
        svn_discard(call, &options, "I", "infinity");
    return invocation_print_unknown(call);
}

/* Beside a .git, the working copy's commit is what git calls changed or untracked. */
static void jj_discard(struct invocation *call, const char *verb, struct values paths)
{
    struct machine *machine = call->machine;
    const char *top = git_top(machine),
               *root = top ? path_find_upward(machine->arena, machine->scope.cwd, LIST(".jj", ".git")) : NULL;
    bool was_staged = machine->any_staged;
    if (!equal(top, root) && paths.count) {
        target_touch_all(call, paths, ACCESS_OVERWRITE, TOUCH_STRICT | TOUCH_RECURSIVE);
    } else if (!equal(top, root)) {
        report_unknown(call, verb);
    } else {
        /* A fileset such as `glob:*.c` or `~docs` is no pathspec, and may mean any file. */
        VEC_EACH (path, &paths)
            if (strpbrk(path->text, ":~|&("))
                *path = value_of_text(":/");
        machine->any_staged = true;
        git_discard(call, paths, "HEAD");
        machine->any_staged = was_staged;
    }
}

static bool takes_working_copy(struct invocation *call, const struct value *revisions)
{
    const char *text = revisions->text;
    struct str found;
    /* After `jj new` in the same line, the work is in the parent, and is not kept if that goes. */
    if (equal(text, "@-") && call->machine->changes_kept) {
        call->machine->changes_kept = false;
        return true;
    }
    if (equal(text, "@") || ends_with(text, ":@") || ends_with(text, ".@"))
        return true;
    struct value both = { format(call->machine->arena, "(%s) & @", text), .unknown = revisions->unknown };
    return ask_status(call, LIST("jj", "log", "--ignore-working-copy", "--no-graph", "-T", "change_id", "-r"),
                      (struct values){ &both, 1 }, &found) &&
           found.len;
}

/* Other commits may be abandoned: the command picks them out, and the operation log keeps them. */
static bool names_working_copy(struct invocation *call, const struct options *options,
                               struct values revisions, const char *flags)
{
    const struct value *flagged = options_value(options, flags);
    VEC_EACH (revision, &revisions)
        if (takes_working_copy(call, revision))
            return true;
    return flagged ? takes_working_copy(call, flagged) : !revisions.count;
}

static enum truth run_jj(struct invocation *call)
{
    struct machine *machine = call->machine;
    struct options options = options_of(call);
    const char *verb = options_have(&options, "-h --help") ? NULL : values_text_at(options.operands, 0);
    const struct value *folder = options_value(&options, "-R --repository");
    struct values rest = values_from(options.operands, 1), none = { 0 };
    struct scope outer = scope_enter(machine);
    if (folder)
        scope_move(machine, folder);
    if (equal(verb, "restore") && names_working_copy(call, &options, none, "-t -c --into --to --changes-in"))
        jj_discard(call, verb, rest);
    else if ((equal(verb, "abandon") && names_working_copy(call, &options, rest, "-r")) ||
             (among(verb, "op operation") && equal(values_text_at(rest, 0), "restore")))
        jj_discard(call, verb, none);
    else if (among(verb, "new commit ci"))
        machine->changes_kept = machine->changes_kept || !rest.count;
    else if (equal(verb, "git") && options_have(&options, "--deleted") &&
             !options_have(&options, "--dry-run"))
        shell_report(call, "git.push-delete", "every bookmark that was deleted here");
    scope_leave(machine, outer);
    return invocation_print_unknown(call);
}

const struct program kin_programs[] = {
    { "hg", run_hg,
      "-R -r -d -I -X -t -B --repository --cwd --config --rev --date --include --exclude --tool" },
    { "svn", run_svn,
      "-m -F -r --depth --targets --changelist --cl --message --username --password --config-dir" },
    { "jj", run_jj,
      "-R -r -f -t -c -m --repository --from --into --to --changes-in --message --config --at-op --tool" },
    { 0 },
};
