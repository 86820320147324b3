#pragma once

#include "command/command.h"

#define TOOLSET_PROOF "proof"

extern const struct command proof_commands[];
