/* Compares two texts of a git hook by the checks that can make it fail. */
#pragma once

#include "base/str.h"

/*
 * Whether the change takes checks out or lets them fail, and brings no new one, which might be better than
 * those. The texts may be whole files, or the parts that an edit exchanges.
 */
bool hook_checks_are_weakened(struct arena *arena, struct str before, struct str after);
