/* `telos rewind`: taking back whole turns, or putting paths back as they were. */
#pragma once

#include "command/call.h"

bool rewind_run(struct call *call, struct err *err);
void rewind_show(const struct json *result, struct screen *screen);
