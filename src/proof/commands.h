#pragma once

#include "base/command.h"

#define TOOLSET_PROOF "proof"

extern const struct command proof_commands[];
