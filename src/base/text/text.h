/* Text for people: quoting, shortening, amounts and suggestions. */
#pragma once

#include "base/buf.h"

/* Adds text with control characters, direction overrides and bad bytes as escapes, except those in `keep`. */
void text_add_visible(struct buf *out, struct str text, const char *keep);
char *text_visible(struct arena *arena, struct str text);

/* At most max_bytes of text, ending in an ellipsis if it was cut. */
char *text_shorten(struct arena *arena, struct str text, size_t max_bytes);

/* word, or the words of argv, as a POSIX shell would read them back. */
const char *shell_quote(struct arena *arena, const char *word);
char *shell_join(struct arena *arena, const char *const *argv);

/* "1 file", "2 files". */
char *text_count(struct arena *arena, int64_t count, const char *noun);
/* "512 B", "1.5 MiB". */
char *text_bytes(struct arena *arena, uint64_t bytes);
/* Reads "500", "64 kB", "2GiB" and the like; every unit is a power of 1024. */
bool text_to_bytes(struct str text, int64_t *bytes);

/* The candidate that word is most likely a misspelling of, or NULL. */
const char *text_closest(const char *word, const char *const *candidates);
