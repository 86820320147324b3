/* `telos catalog`: the command table as data, or as a page. */
#pragma once

#include "command/call.h"

bool catalog_run(struct call *call, struct err *err);
void catalog_show(const struct json *result, struct screen *screen);
