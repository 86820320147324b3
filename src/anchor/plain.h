/* The plain cases: a tool or command whose own words state a deed. No model is needed for these. */
#pragma once

#include "formats/json.h"

enum plainness {
    NOT_STATED,
    STATED_WITH_ARGUMENTS, /* the verb is the tool's, and a path or another argument has the rest */
    STATED_BY_NAME,
};

/* What a call says that it does: one for its tool, for each command, and for each file that it touches. */
struct statements {
    VEC_FIELDS(struct statement);
};

struct statements statements_of(struct arena *arena, const struct json *body);
/* `deed` is one of a boundary's, as in "push to main". */
enum plainness statements_state(struct arena *arena, const struct statements *statements, const char *deed);
