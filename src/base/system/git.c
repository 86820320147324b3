#include "base/system/git.h"

#include <unistd.h>

#include "base/os/os.h"
#include "base/system/file.h"
#include "base/system/path.h"

/* A git hook that calls us exports these for its own repository. */
static const char *const git_env[] = {
    "GIT_DIR",    "GIT_WORK_TREE",         "GIT_INDEX_FILE", "GIT_COMMON_DIR",
    "GIT_PREFIX", "GIT_TERMINAL_PROMPT=0", "LC_ALL=C",       NULL,
};

struct process git_process(struct arena *arena, const char *folder, const char *const *args)
{
    struct strings argv = { 0 };
    strings_add_list(arena, &argv,
                     LIST("git", "--no-optional-locks", "--no-pager", "-c", "core.fsmonitor=false"));
    strings_add_list(arena, &argv, args);
    return (struct process){ .argv = argv.items, .cwd = folder, .env = git_env };
}

bool git_complete(struct arena *arena, const struct process *process, struct process_result *result,
                  struct err *err)
{
    if (!process_run(arena, process, result, err))
        return false;
    if (result->timed_out || result->cut)
        return fail(err, result->cut ? ERR_TOO_LARGE : ERR_TIMEOUT, "git %s in %s",
                    result->cut ? "printed too much" : "took too long", process->cwd);
    return !result->exit_code ||
           fail(err, ERR_IO, "git failed in %s: %.*s", process->cwd, STR_ARG(str_trim(result->err)));
}

bool git_finish(struct arena *arena, const struct process *process, struct str *out, struct err *err)
{
    struct process_result result;
    if (!git_complete(arena, process, &result, err))
        return false;
    if (out)
        *out = result.out;
    return true;
}

bool git_run(struct arena *arena, const char *folder, const char *const *args, struct str *out,
             struct err *err)
{
    struct process process = git_process(arena, folder, args);
    return git_finish(arena, &process, out, err);
}

bool git_start(struct arena *arena, const char *folder, const char *const *args, struct git_job *job,
               struct err *err)
{
    struct process git = git_process(arena, folder, args);
    int ends[2];
    if (!os_pipe(ends))
        return fail_errno(err, "cannot run git");
    *job = (struct git_job){ .output = ends[0], .folder = folder };
    bool started = process_start(&git, (int[]){ -1, ends[1], -1 }, 3, &job->pid, err);
    fd_close(&ends[1]);
    if (!started)
        fd_close(&job->output);
    return started;
}

bool git_collect(struct arena *arena, struct git_job *job, struct str *out, struct err *err)
{
    bool read = out && fd_read_all(arena, job->output, PROCESS_DEFAULT_OUTPUT_BYTES, out, err);
    fd_close(&job->output);
    if ((read ? process_wait(job->pid) : process_stop(job->pid, 0)) != 0 && read)
        return fail(err, ERR_IO, "git cannot list the files of %s", job->folder);
    return read;
}

const char *git_value(struct arena *arena, const char *folder, const char *const *args)
{
    struct str out;
    return git_run(arena, folder, args, &out, NULL) && str_trim(out).len ? str_dup(arena, str_trim(out))
                                                                         : NULL;
}

const char *git_root(struct arena *arena, const char *path)
{
    /* Codex's sandbox makes an empty .git, for a moment, in each folder that it may write to. */
    const char *root = path_find_upward(arena, path, LIST(".git"));
    while (root && !is_file(path_join(arena, root, ".git")) &&
           !file_exists(path_join(arena, root, ".git/HEAD")))
        root = equal(root, "/") ? NULL : path_find_upward(arena, path_parent(arena, root), LIST(".git"));
    return root;
}

/* Husky has a stub for every hook in a folder "_", and runs the one beside that folder if there is one. */
bool git_has_hook(struct arena *arena, const char *folder, const char *name)
{
    const char *path = path_join(arena, folder, name);
    if (!is_file(path) || access(path, X_OK) != 0)
        return false;
    return !equal(path_name(folder), "_") || is_file(path_join(arena, path_parent(arena, folder), name));
}

bool git_is_config(const char *path)
{
    return among(path_name(path), ".gitconfig gitconfig") || ends_with(path, "/git/config") ||
           (strstr(path, ".git/") && among(path_name(path), "config config.worktree"));
}

bool git_may_be_hook(const char *path)
{
    size_t name = str_after_last(str_of(path), '/');
    const char *last_two = path + str_after_last((struct str){ path, name ? name - 1 : 0 }, '/');
    return !*path_extension(path) && (strstr(last_two, "hook") || strstr(path, "/.husky"));
}
