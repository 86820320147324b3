/* Whether a host's edit of a spec does no more than tick boxes and give evidence. */
#pragma once

#include "formats/json.h"

/* `input` is the tool's: whole content, replacements, or a patch. False if it cannot be told. */
bool edit_keeps_contract(struct arena *arena, const char *path, const char *contract,
                         const struct json *input);
