/* What a set of calls did to each path, with the changes that follow one another joined. */
#pragma once

#include "snapshot/author.h"

/* Changes to one path, between which nobody else changed it. */
struct stretch {
    struct version before, after;
    enum certainty certainty;
};

struct course {
    const char *path;
    VEC(struct stretch) stretches; /* oldest first, and never none */
};

struct courses {
    VEC_FIELDS(struct course);
};

struct calls {
    VEC_FIELDS(struct recorded_call);
};

/* Each is sorted by path_order, and leaves out a path that ended as it began. */
struct courses courses_of_changes(struct history *history, const struct changes *changes);
struct courses courses_of_calls(struct history *history, const struct calls *calls);
/* Everything that anyone did, from a position in the journal on, at or below the paths. */
struct courses courses_since(struct history *history, uint64_t position, struct strings paths);

const struct version *course_first(const struct course *course);
const struct version *course_last(const struct course *course);
/* Whether a person would call it a change, which git's own files and a tool's caches are not. */
bool course_is_work(const struct course *course);

/* The undo or rewind that took the call back and still stands. */
bool call_undoer(const struct history *history, const struct recorded_call *call,
                 struct recorded_call *undoer);
