/* Changes one boundary in an anchor's text, and keeps the rest of the file and its comments. */
#pragma once

#include "anchor/anchor.h"

/* The text with `example` under the boundary's `crosses` or `allows`, and no longer under the other. */
MUST_USE bool anchor_add_example(struct arena *arena, const struct anchor *anchor, size_t boundary,
                                 const struct json *example, bool crosses, struct str *text, struct err *err);
