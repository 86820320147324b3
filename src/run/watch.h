/* A run as the hook sees it. A session that no run binds costs one failed open. */
#pragma once

#include "gate/action.h"
#include "gate/rules.h"
#include "run/run.h"

/*
 * Before the gate: loads the unfinished run that binds the action's session, if any, and sets the
 * action's authority from it. A run that cannot be read leaves the session only its reads.
 */
void watch_before(struct arena *arena, struct action *action, struct run *run);

/* After the gate: counts the action in its run, and claims a start that the action asks for. */
MUST_USE bool watch_after(struct arena *arena, const struct action *action, const struct run *run,
                          const struct json *facts, enum decision decision, struct err *err);

/* What to tell an agent that is finishing with its run unverified, once in each attempt. Otherwise NULL. */
const char *watch_stop(struct arena *arena, const char *session);

/* Under runs.spec_first, what to tell an agent that edited a module outside any run, once. Otherwise NULL. */
const char *watch_edit(struct arena *arena, const struct action *action);
