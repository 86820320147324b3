/*
 * What a run lets its session do. The caller gives it as plain data, which is recorded among the facts:
 * {slug, root, mode, status, may_mutate, spent, allowed, excluded, narrowed, commands, pinned, rendered,
 * spec, keeps_contract}. Paths and globs in it are relative to root.
 */
#pragma once

#include "gate/action.h"
#include "gate/decide.h"
#include "gate/effects.h"

extern const struct rule run_rules[]; /* ends with an empty row */

/* The authority with what the action would do to it: read_only, fetches, own_step, pinned_command, changes.
 */
struct json *authority_facts(struct arena *arena, const struct action *action, const struct effects *effects);

/* The run's share of the decision, from those facts alone. */
void authority_decide(struct arena *arena, const struct json *run, struct ruling *ruling);
