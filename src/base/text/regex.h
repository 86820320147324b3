/* Perl-style regular expressions over bytes, with bounded backtracking. The arena owns them. */
#pragma once

#include "base/err.h"
#include "base/str.h"

struct regex;

MUST_USE bool regex_compile(struct arena *arena, const char *pattern, struct regex **out, struct err *err);
/* For a pattern in our own source, where a fault is a bug. */
struct regex *regex_literal(struct arena *arena, const char *pattern);

/* Searches text from `offset`. A search that exceeds the backtracking limit finds nothing. */
bool regex_find(struct regex *regex, struct str text, size_t offset);
/* A group of the last match, as a slice of its text; 0 is the whole. `ptr` is NULL if it took no part. */
struct str regex_group(const struct regex *regex, unsigned group);
