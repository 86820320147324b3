/* What a tool's name says about its call. */
#pragma once

#include "gate/action.h"

/* Sets the kind, and the command, paths or addresses, from action->tool and action->input. */
MUST_USE bool action_classify(struct arena *arena, struct action *action, struct err *err);
