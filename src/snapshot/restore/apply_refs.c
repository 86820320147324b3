/* Puts refs back through git. Each step looks at what is there, so that it can be repeated. */
#include "base/system/file.h"
#include "base/system/git.h"
#include "base/system/path.h"
#include "snapshot/repository.h"
#include "snapshot/restore/apply.h"

#define REFLOG_MESSAGE "telos: taken back"

struct ref_step {
    const char *name;
    const char *content; /* NULL to remove it */
    int height;          /* of a stash */
};

struct ref_steps {
    struct history *history;
    const char *git_folder;
    VEC(struct ref_step) refs, stashes;
    const char *head;
};

static bool run_git(const struct ref_steps *steps, const char *const *args, struct str input, struct str *out,
                    struct err *err)
{
    struct arena *arena = steps->history->arena;
    struct process git = git_in_folder(arena, steps->git_folder, args);
    git.input = input;
    return git_finish(arena, &git, out, err);
}

/* git may have pruned the commits since nothing named them. The mirror still has them. */
static bool bring_back_commits(const struct ref_steps *steps, struct err *err)
{
    struct arena *arena = steps->history->arena;
    struct buf commits = { arena };
    struct str answers;
    VEC_EACH (ref, &steps->refs)
        if (ref->content)
            buf_printf(&commits, "%s\n", ref->content);
    VEC_EACH (stash, &steps->stashes)
        if (stash->content)
            buf_printf(&commits, "%s\n", stash->name + strlen(STASH_PREFIX));
    if (steps->head && !starts_with(steps->head, "refs/"))
        buf_printf(&commits, "%s\n", steps->head);
    if (!commits.len)
        return true;
    if (!run_git(steps, LIST("cat-file", "--batch-check"), buf_str(&commits), &answers, err))
        return false;
    return !str_contains(answers, STR(" missing")) ||
           mirror_restore(&steps->history->mirrors,
                          path_join(arena, git_common_folder(arena, steps->git_folder), "objects"), err);
}

/* Removals go first and apart, since `a` and `a/b` cannot both be branches even for a moment. */
static bool update_refs(const struct ref_steps *steps, bool removals, struct err *err)
{
    struct buf commands = { steps->history->arena };
    struct map present = { steps->history->arena };
    struct str lines = { 0 };
    if (!removals && steps->refs.count &&
        !run_git(steps, LIST("for-each-ref", "--format=%(refname) %(objectname)", "refs/heads", "refs/tags"),
                 STR(""), &lines, err))
        return false;
    for (struct str line; str_next_line(&lines, &line);)
        map_add(&present, line);
    VEC_EACH (ref, &steps->refs) {
        if (removals && !ref->content)
            buf_printf(&commands, "delete %s\n", ref->name);
        else if (!removals && ref->content &&
                 !map_find(&present, str_of(format(present.arena, "%s %s", ref->name, ref->content))))
            buf_printf(&commands, "update %s %s\n", ref->name, ref->content);
    }
    return !commands.len || run_git(steps, LIST("update-ref", "-m", REFLOG_MESSAGE, "--no-deref", "--stdin"),
                                    buf_str(&commands), NULL, err);
}

static bool set_head(const struct ref_steps *steps, struct err *err)
{
    struct str now = { 0 };
    if (!steps->head)
        return true;
    if (!starts_with(steps->head, "refs/"))
        return run_git(steps, LIST("update-ref", "-m", REFLOG_MESSAGE, "--no-deref", "HEAD", steps->head),
                       STR(""), NULL, err);
    if (run_git(steps, LIST("symbolic-ref", "-q", "HEAD"), STR(""), &now, NULL) &&
        str_eq(str_trim(now), str_of(steps->head)))
        return true;
    return run_git(steps, LIST("symbolic-ref", "-m", REFLOG_MESSAGE, "HEAD", steps->head), STR(""), NULL,
                   err);
}

/* Its number in `git stash list`, or -1. */
static int find_stash(const struct ref_steps *steps, const char *commit)
{
    struct str lines = { 0 }, line;
    if (!run_git(steps, LIST("log", "--walk-reflogs", "--format=%H", "refs/stash", "--"), STR(""), &lines,
                 NULL))
        return -1;
    for (int number = 0; str_next_line(&lines, &line); number++)
        if (str_eq(line, str_of(commit)))
            return number;
    return -1;
}

static int compare_heights(const void *a, const void *b)
{
    return ((const struct ref_step *)a)->height - ((const struct ref_step *)b)->height;
}

static bool update_stashes(struct ref_steps *steps, struct err *err)
{
    VEC_SORT(&steps->stashes, compare_heights);
    VEC_EACH (stash, &steps->stashes) {
        const char *commit = stash->name + strlen(STASH_PREFIX);
        int number = find_stash(steps, commit);
        const char *entry = format(steps->history->arena, "stash@{%d}", number);
        if (!stash->content && number >= 0 &&
            !run_git(steps, LIST("stash", "drop", "-q", entry), STR(""), NULL, err))
            return false;
        if (stash->content && number < 0 &&
            !run_git(steps, LIST("stash", "store", "-q", "-m", stash->content, commit), STR(""), NULL, err))
            return false;
    }
    return true;
}

static bool add_ref_step(struct history *history, struct map *by_folder, const struct step *step,
                         struct err *err)
{
    struct arena *arena = history->arena;
    const char *folder = git_folder_of(arena, step->now.path, &step->now.version);
    struct str content = { 0 };
    if (version_exists(&step->target) && !history_read(history, &step->target, &content, err))
        return false;
    struct map_entry *slot = map_entry(by_folder, str_of(folder));
    if (!slot->value) {
        slot->value = ARENA_NEW(arena, struct ref_steps);
        *(struct ref_steps *)slot->value = (struct ref_steps){ history, folder };
    }
    struct ref_steps *steps = slot->value;
    struct ref_step ref = { ref_name_of(step->now.path, &step->now.version), content.ptr, step->target.mode };
    if (equal(ref.name, "HEAD"))
        steps->head = ref.content;
    else if (starts_with(ref.name, STASH_PREFIX))
        VEC_PUSH(arena, &steps->stashes, ref);
    else
        VEC_PUSH(arena, &steps->refs, ref);
    return true;
}

bool apply_refs(const struct plan *plan, struct err *err)
{
    struct map by_folder = { plan->history->arena };
    VEC_EACH (step, &plan->steps)
        if (step->state == STEP_RESTORE && git_part_of(step->now.path, &step->now.version) == GIT_REF &&
            !add_ref_step(plan->history, &by_folder, step, err))
            return false;
    VEC_EACH (slot, &by_folder.entries) {
        struct ref_steps *steps = slot->value;
        if (!is_folder(steps->git_folder))
            continue;
        if (!bring_back_commits(steps, err) || !update_refs(steps, true, err) ||
            !update_refs(steps, false, err) || !set_head(steps, err) || !update_stashes(steps, err))
            return false;
    }
    return true;
}
