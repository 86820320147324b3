/* What the destroying effects of an action would cost, and what to save before it runs. */
#pragma once

#include "gate/places.h"
#include "gate/undo/store.h"

/*
 * What git can restore, what a build makes, caches, temp files and the session's own work may go.
 * Everything else becomes a finding. `session` may be NULL, and then nothing is its own.
 */
void find_losses(const struct places *places, const char *session, struct effects *effects,
                 struct saving *saving);
