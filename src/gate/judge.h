/* Judging an action: its facts, and what the policy, its run and its anchor say of them. */
#pragma once

#include "gate/anchor/opinion.h"
#include "gate/decide.h"
#include "gate/facts.h"

struct judgement {
    struct policy policy;
    struct facts facts;
    struct json *body; /* the action with its facts, as its receipt keeps them */
    struct opinion opinion;
    struct ruling ruling;
};

/*
 * Loads the policy, the run and the anchor, and decides. It changes and records nothing. If the policy or the
 * anchor cannot be read it fails, but `body` is set and the judgement holds what the built-in rules say.
 */
MUST_USE bool gate_judge(struct arena *arena, const struct command *const *table, const struct action *action,
                         struct judgement *judgement, struct err *err);
