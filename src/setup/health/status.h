/* `telos status`: a quick look that tests and changes nothing. */
#pragma once

#include "command/call.h"

bool status_run(struct call *call, struct err *err);
void status_show(const struct json *result, struct screen *screen);
