/* A search tool shows lines of whatever files its globs take in, even those that git ignores. */
#pragma once

#include "gate/action.h"

/* The secret files that the search names by a glob, or would show a line of. They are absolute. */
struct strings search_secret_files(struct arena *arena, const struct action *action);
/* The ripgrep command that shows what a host's search tool would. NULL if the action shows no lines. */
const char *const *search_as_command(struct arena *arena, const struct action *action);
