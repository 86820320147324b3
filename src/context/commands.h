/* Context packs: the right files for a task, within a budget, with provenance. */
#pragma once

#include "base/command.h"

extern const struct command context_commands[];
