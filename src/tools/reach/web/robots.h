/* robots.txt, as RFC 9309 has it. */
#pragma once

#include "base/str.h"

#define ROBOTS_MAX_BYTES (512 * KIB)

struct robots_rule {
    bool allow;
    struct str pattern; /* with its escapes made uniform */
};

struct robots {
    VEC(struct robots_rule) rules;
    int64_t delay_ms;
    struct strings sitemaps;
};

/* The rules of the groups that name `token`, or else of those for "*". Any text parses. */
struct robots robots_parse(struct arena *arena, struct str text, const char *token);

/* The rule that forbids a path (with its query), or NULL if it is allowed. */
const struct robots_rule *robots_forbids(struct arena *arena, const struct robots *robots, const char *path);
