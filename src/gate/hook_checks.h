/* Compares two texts of a git hook by the checks that can make it fail. */
#pragma once

#include "base/str.h"

/* Whether checks are taken out or let fail, with no new one that might be better than those. */
bool hook_checks_are_weakened(struct arena *arena, struct str before, struct str after);
