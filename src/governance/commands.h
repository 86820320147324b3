/* Purpose Anchors: scores, audit and replay. The engine itself is in gate/anchor. */
#pragma once

#include "base/checkup.h"
#include "base/offer.h"

#define TOOLSET_GOVERNANCE "governance"

extern const struct command governance_commands[];
extern const struct prompt governance_prompts[];
extern const struct resource governance_resources[];
checkup anchor_checkup;
