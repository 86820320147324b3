/* What an action would do, whichever kind of tool it is for. */
#pragma once

#include "gate/action.h"
#include "shell/effects.h"

struct effects foresee_effects(struct arena *arena, const struct action *action);
