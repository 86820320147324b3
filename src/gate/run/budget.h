/* Counting a host's calls against the limit of the run that binds its session. */
#pragma once

#include "gate/facts.h"

/* Appends the action to its run's ledger. It does nothing outside a run, or for one of the run's own steps.
 */
MUST_USE bool budget_count(const struct facts *facts, const struct action *action, bool is_allowed,
                           struct err *err);
