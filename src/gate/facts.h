/* Gathering: everything that the decision needs from the disk, git and the clock. */
#pragma once

#include "base/command.h"
#include "gate/action.h"
#include "gate/loss/loss.h"
#include "gate/policy.h"

/*
 * The action's facts, as docs/ledger.md describes them, and what is at stake if it runs. `table` tells which
 * of Telos's commands are the owner's. It changes nothing.
 */
struct json *facts_gather(struct arena *arena, const struct command *const *table,
                          const struct action *action, const struct policy *policy, struct stakes *stakes);
