/* `telos demo`: an agent's session, played through the real hook in a scratch home. */
#pragma once

#include "command/call.h"

bool demo_run(struct call *call, struct err *err);
void demo_show(const struct json *result, struct screen *screen);
