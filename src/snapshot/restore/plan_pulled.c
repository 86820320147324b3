/* When a branch cannot be taken back, the work of others that a pull brought onto it must stay too. */
#include "base/system/git.h"
#include "base/system/path.h"
#include "snapshot/repository.h"
#include "snapshot/restore/plan.h"

bool reflog_reason_is_fetched(struct str reason)
{
    if (str_starts(reason, STR("commit")))
        return false;
    return str_contains(reason, STR("Fast-forward")) || str_contains(reason, STR("fast-forward")) ||
           str_contains(reason, STR("(start)")) || str_starts(reason, STR("branch:")) ||
           str_starts(reason, STR("reset:")) || str_starts(reason, STR("clone:")) ||
           str_starts(reason, STR("checkout:"));
}

static struct map commits_made_here(struct arena *arena, const char *git_folder)
{
    struct map made = { arena };
    struct str moves =
        git_folder_output(arena, git_folder, LIST("log", "--walk-reflogs", "--format=%H %gs", "HEAD", "--"));
    for (struct str move, commit; str_next_line(&moves, &move) && str_next_word(&move, &commit);)
        if (!reflog_reason_is_fetched(str_trim(move)))
            map_add(&made, commit);
    return made;
}

/* By path in the work tree: the id of the last blob that a commit from elsewhere gave it, in zeros if none.
 */
static struct map pulled_blobs(struct arena *arena, const char *git_folder, const char *base, const char *tip)
{
    struct map made_here = commits_made_here(arena, git_folder), blobs = { arena };
    struct str log = git_folder_output(
        arena, git_folder,
        LIST("log", "-z", "--raw", "--no-abbrev", "--no-renames", "--format=%H", tip, "--not", base, "--"));
    bool is_pulled = false;
    for (struct str field, path; str_next(&log, '\0', &field);) {
        field = str_trim(field);
        if (!str_starts(field, STR(":"))) {
            is_pulled = !map_find(&made_here, field);
            continue;
        }
        /* The field is ":MODE MODE BLOB BLOB STATUS". */
        struct str blob = { 0 };
        for (int i = 0; i < 4; i++)
            str_next_word(&field, &blob);
        if (str_next(&log, '\0', &path) && is_pulled && !map_find(&blobs, path))
            map_entry(&blobs, path)->value = str_dup(arena, blob);
    }
    return blobs;
}

void plan_spare_pulled_files(struct plan *plan, const char *git_folder, const char *base, const char *tip)
{
    struct arena *arena = plan->history->arena;
    const char *work_tree = git_work_tree_of(arena, git_folder);
    if (!work_tree || !base || !tip)
        return;
    struct map blobs = pulled_blobs(arena, git_folder, base, tip);
    VEC_EACH (step, &plan->steps) {
        const char *name = path_below(step->now.path, work_tree);
        const char *blob = name ? map_get(&blobs, str_of(name)) : NULL;
        if (!blob || step->state == STEP_INTACT)
            continue;
        const struct version *now = &step->now.version;
        bool is_as_pulled = version_exists(now) ? version_is_blob(now, blob) : !blob[strspn(blob, "0")];
        step->target = *now;
        step->state = is_as_pulled ? STEP_INTACT : STEP_STAYS;
        step->why = is_as_pulled ? NULL : "it also has pulled work, whose commits stay";
    }
}
