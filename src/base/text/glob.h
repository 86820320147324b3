/* The globs of Telos's own files. */
#pragma once

#include "base/str.h"

/*
 * Matches the whole path, by case. `?` is one character and `*` any run of them within a segment.
 * `**` crosses slashes and, with a slash after it, may also match nothing. All else is literal.
 */
bool glob_match(const char *pattern, const char *path);
bool glob_match_any(const char *const *patterns, const char *path);
/* The same, but a pattern that matches a folder also covers all below it. */
bool glob_covers_any(const char *const *patterns, const char *path);

/* The same for text that is not a path: `*` matches anything. */
bool wildcard_match(struct str pattern, struct str text);
