/* What the console and the network list share: which entries a call may see, and folding repeats. */
#pragma once

#include "tools/control/browser/task.h"

/* Whether the entry is of the task's tab, of a granted origin and, unless `earlier` is asked, of this load.
 */
bool listing_includes(struct task *task, const struct log_entry *entry);

struct listed {
    const char *key;         /* items with the same one fold into the first, with a count */
    const char *line, *rest; /* the count goes between them. A repeat's `rest` replaces the first's. */
    size_t count;
};

/* Start one as `{ arena, { arena } }`. */
struct listing {
    struct arena *arena;
    struct map items;
};

void listing_add(struct listing *listing, struct listed item);
/* Each item's text, for those that contain `wanted` in any letter case. NULL keeps all. */
struct strings listing_texts(const struct listing *listing, const char *wanted);
/* Answers the call with the items that it asks for, or says that there are none. */
void listing_answer(struct task *task, const struct listing *listing, const struct log *log,
                    const char *note);
