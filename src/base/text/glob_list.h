/* The one dialect of globs in Telos's files: the habits of .gitignore, and braces. */
#pragma once

#include "base/err.h"
#include "base/str.h"

enum glob_habit {
    /* A name without a slash is found at any depth. A list that permits something goes without this. */
    GLOB_ANY_DEPTH = 1 << 0,
    /* A leading slash or `**` may also start at the root of the disk. Two slashes do only that. */
    GLOB_DISK = 1 << 1,
    /* Brackets are only themselves and braces are refused, so that what a rule allows is never widened. */
    GLOB_NO_CHOICES = 1 << 2,
};

/*
 * Adds what a typed glob stands for to a list for glob_covers_any, relative to the project unless it starts
 * with a slash. A glob that is ambiguous, or that could match nothing, fails with the way to write it.
 */
MUST_USE bool glob_list_add(struct arena *arena, struct strings *list, const char *typed, unsigned habits,
                            struct err *err);

/* Text without the curly quotes, no-break spaces and outer blanks that an editor or a web page left. */
const char *typed_plain(struct arena *arena, const char *typed);
/* Whether a curly quote is left at either end, as when YAML split a quoted text at its comma. */
bool typed_has_stray_quote(const char *plain);
