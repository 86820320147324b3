/* Taking a change out of a file that has changed again since. */
#pragma once

#include "snapshot/course.h"

/*
 * Sets *result to `now` without the stretch. Changes to neighbouring lines do not conflict; changes to the
 * same lines, or to a file that is not text, are ERR_DENIED.
 */
MUST_USE bool merge_text(struct history *history, const struct stretch *stretch, const struct version *now,
                         struct version *result, struct err *err);

/* The same for git's index, entry by entry. An entry that changed since stays as it is. */
MUST_USE bool merge_index(struct history *history, const char *git_folder, const struct stretch *stretch,
                          const struct version *now, struct version *result, struct err *err);
