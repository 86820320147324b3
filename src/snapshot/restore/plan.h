/* What it takes to take changes back, worked out in full before anything is touched. */
#pragma once

#include "snapshot/course.h"

enum step_state {
    STEP_INTACT, /* there is nothing to do */
    STEP_RESTORE,
    STEP_CONFLICT,  /* newer work is in the way, so the whole plan is refused */
    STEP_STAYS,     /* it is left as it is, for the reason given */
    STEP_UNCOVERED, /* there is no copy to restore */
};

struct step {
    struct entry now;
    struct version target;
    enum step_state state;
    const char *why;        /* of a conflict, also one that was forced, and of what is left */
    const char *moves_from; /* the path that now holds the file or folder, which has no copy */
};

enum plan_style {
    PLAN_REWIND,  /* new files go, commits are taken back, and later changes are merged */
    PLAN_UNDO,    /* only what was destroyed comes back, and any later change is a conflict */
    PLAN_REVERSE, /* like a rewind, but any later change is a conflict */
    PLAN_PATHS,   /* each file becomes what it was, whoever changed it, and repositories stay */
    PLAN_LITERAL, /* every version is put back as recorded; for an undo or a rewind that was cut short */
};

/* Start one as `{ history, style, force }`. */
struct plan {
    struct history *history;
    enum plan_style style;
    bool force;             /* overwrite newer work, which is saved first */
    bool needs_word;        /* the call never returned, so nothing is overwritten on its account */
    VEC(struct step) steps; /* in path_order */
};

/* Looks at the paths anew, and fills in the steps. It changes nothing in the project. */
MUST_USE bool plan_make(struct plan *plan, const struct courses *courses, struct err *err);
/* Reads every copy that the plan needs. One that is gone makes its step uncovered; a damaged one fails. */
MUST_USE bool plan_check_copies(struct plan *plan, struct err *err);

size_t plan_count(const struct plan *plan, enum step_state state);
/* Whether a person would want it listed, which git's own files are not. */
bool step_is_listed(const struct step *step);
/* A path relative to the project, or a ref as in "branch main". */
const char *step_name(const struct history *history, const struct step *step);

/* For plan_git.c: the step for one path, by the rules for plain files. */
MUST_USE bool plan_path(const struct plan *plan, const struct course *course, struct step *step,
                        struct err *err);
/* plan_git.c: the steps for the paths in repositories' own folders, and whether a checkout was switched. */
MUST_USE bool plan_repositories(struct plan *plan, const struct courses *courses, struct err *err);
/* plan_pulled.c: leaves the files that commits from elsewhere, after `base` and up to `tip`, have changed. */
void plan_spare_pulled_files(struct plan *plan, const char *git_folder, const char *base, const char *tip);
/* Whether a ref that moved for this reason went to a commit that was there already. */
bool reflog_reason_is_fetched(struct str reason);
/* Adds a step that puts back whichever of its files a folder of git's objects has lost. */
void plan_objects(struct plan *plan, const char *objects_folder);
bool courses_switch_checkout(struct history *history, const struct courses *courses);
