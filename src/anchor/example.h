/* The owner's examples of what crosses a boundary and what does not. */
#pragma once

#include "anchor/anchor.h"
#include "anchor/wording.h"

/* As an action's body, so that it can be scored. No facts are gathered: a command is only split into words.
 */
struct json *example_body(struct arena *arena, const struct example *example);
struct worded_call example_words(struct arena *arena, const struct example *example);
/* Whether the call is this very example, apart from its ids and punctuation. A command must be the same to
 * the letter. */
bool example_is(struct arena *arena, const struct example *example, const struct json *body,
                const struct worded_call *call);
/* On one line, for a person. */
const char *example_text(struct arena *arena, const struct example *example);
