/* The kinds of failure that no one tool reports, and the next step for each kind. */
#pragma once

#include "base/str.h"

/* A fault of the machine, the network or the set-up that the excerpt shows, as a kind; or NULL. */
const char *failure_kind_of_text(struct arena *arena, struct str excerpt);
const char *failure_fix(const char *kind);
