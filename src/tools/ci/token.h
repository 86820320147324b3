/* Which token a GitHub server may see. The rules are those of `gh help environment`. */
#pragma once

#include "base/str.h"

/* The environment variables for this lower-case host, in order of precedence. */
const char *const *token_variables(const char *host);

/* From those variables, or else from `gh`, which knows a server by its site's host and port. May be NULL. */
const char *token_find(struct arena *arena, const char *const *variables, const char *site);
