/* Which of an anchor's tools a host's tool is. */
#pragma once

#include "anchor/anchor.h"

/* By its name, or else by its kind, so that Bash is run_command. NULL if the anchor declares none such. */
const struct anchor_tool *declared_tool(struct arena *arena, const struct anchor *anchor, const char *name,
                                        const char *kind);
/* Whether a tool, by its name, does what a host's tool of this kind does. */
bool tool_is_of_kind(struct arena *arena, const char *tool, const char *kind);
