/* What the hook tells an agent about runs. */
#pragma once

#include "gate/action.h"

/* What to tell an agent that is finishing with its run unverified, once in each attempt. Otherwise NULL. */
const char *watch_stop(struct arena *arena, const char *session);

/* Under runs.spec_first, what to tell an agent that edited a module outside any run, once. Otherwise NULL. */
const char *watch_edit(struct arena *arena, const struct action *action);
