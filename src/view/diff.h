/* `telos diff`: what an agent changed, and nothing of the owner's. */
#pragma once

#include "command/call.h"

bool diff_run(struct call *call, struct err *err);
void diff_show(const struct json *result, struct screen *screen);
