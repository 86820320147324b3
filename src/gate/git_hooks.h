/* Changes to files that would turn off a git hook: to the hook itself, or to where git looks for hooks. */
#pragma once

#include "shell/effects.h"

/* `folders` remembers where each repository has its hooks, so that git is asked once. */
bool git_hook_is_disabled(const struct effects *effects, const struct access *change, const char *project,
                          struct map *folders);
