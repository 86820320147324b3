/* What the parts of the search for losses share. */
#pragma once

#include "gate/loss/loss.h"
#include "gate/loss/ownership.h"

/* Up to this much of what git has is copied too, so that undo is exact; beyond, git supplies it. */
#define MAX_CLEAN_FILES 500
#define MAX_CLEAN_BYTES (4 * (int64_t)MIB)

struct survey {
    struct arena *arena;
    const struct places *places;
    struct effects *effects;
    struct saving *saving;
    struct ownership ownership;
    struct map statuses; /* by repository root */
    struct map listed;   /* paths already in `saving` */
    struct map moved;    /* paths that the command has taken elsewhere by now */
    size_t clean_files, temp_entries;
};

/* The access being judged, and the repository that the walk is in. */
struct walk {
    struct survey *survey;
    enum access_kind fate;
    size_t command;
    enum zone zone;
    const struct git_status *status;
    const char *rule; /* if set, all that follows is already reported, or with "" may go */
};

/* survey.c */
bool survey_is_full(const struct survey *survey);
void walk_lose(const struct walk *walk, const char *rule, const char *path, const char *why);
/* `sole`: git does not have it. */
void walk_save(const struct walk *walk, const char *path, const struct stat *info, bool sole);
void walk_leave_to_git(const struct walk *walk, const char *path);

/* worth.c */
bool is_regenerable(const struct walk *walk, const char *path, const struct stat *info,
                    enum file_state state);
void judge_file(const struct walk *walk, const char *path, const struct stat *info,
                struct status_entry entry);

/* trees.c */
bool is_small_tree(struct arena *arena, const char *path, size_t budget);
void judge_destruction(struct survey *survey, const struct access *access);

/* discards.c */
void judge_discard(struct survey *survey, const struct discard *discard);
