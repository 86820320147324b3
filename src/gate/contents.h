/* What the owner's rules cover inside a folder that a call deletes, moves, searches or sends whole. */
#pragma once

#include "gate/action.h"
#include "policy/policy.h"
#include "shell/effects.h"

/* For each such folder and rule, adds the first file that the rule covers as an access of its own. */
void contents_add_ruled(const struct policy *policy, const struct action *action, struct effects *effects);
