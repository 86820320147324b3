/* How far one boundary can be relied on, for `telos anchor check`. */
#pragma once

#include "anchor/score.h"
#include "command/screen.h"

/* {text, strength, why, examples, wrong, exact_rules}. `strength` is weak, untested or tested. */
struct json *boundary_review(struct scorer *scorer, size_t boundary);
void boundary_review_show(const struct json *review, size_t number, struct screen *screen);
