/* Purpose Anchors: scores, audit and replay. The engine itself is one folder up. */
#pragma once

#include "command/checkup.h"
#include "command/offer.h"

#define TOOLSET_GOVERNANCE "governance"

extern const struct command governance_commands[];
extern const struct prompt governance_prompts[];
extern const struct resource governance_resources[];
checkup anchor_checkup;
