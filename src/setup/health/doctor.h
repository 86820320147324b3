/* `telos doctor`. */
#pragma once

#include "command/call.h"

bool doctor_run(struct call *call, struct err *err);
void doctor_show(const struct json *result, struct screen *screen);
