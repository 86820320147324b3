/* Gathering: everything that the decision needs from the disk, git and the clock. */
#pragma once

#include "base/command.h"
#include "gate/action.h"
#include "gate/undo/store.h"

/*
 * The action's facts, as docs/ledger.md describes them, and what to save if it runs. `table` tells which
 * of Telos's commands are the owner's. With `dry_run`, not even the undo store is tidied.
 */
struct json *facts_gather(struct arena *arena, const struct command *const *table,
                          const struct action *action, const struct policy *policy, bool dry_run,
                          struct saving *saving);
