/* Which of Telos's own commands an action would run, as a tool or from a shell, and what that amounts to. */
#pragma once

#include "command/command.h"
#include "gate/action.h"
#include "shell/effects.h"

struct own_command {
    const struct command *row;
    const char
        *run_name; /* the --spec or --goal, or NULL if it has none or the shell has yet to work it out */
};

struct own_commands {
    VEC_FIELDS(struct own_command);
    bool steps_run; /* one of them is a step of a run */
    bool does_work; /* one of them is not, and may change something */
};

/* It also adds a finding to the effects for each command that only the owner may run. */
struct own_commands own_commands_find(const struct command *const *table, const struct action *action,
                                      struct effects *effects);
