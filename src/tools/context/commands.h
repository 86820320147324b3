/* Context packs: the right files for a task, within a budget, with provenance. */
#pragma once

#include "command/command.h"

extern const struct command context_commands[];
