/* `telos log`: receipts as a person reads them. */
#pragma once

#include "command/call.h"

/* A receipt, with its body's subject, as one entry of the log. */
struct json *log_entry(struct arena *arena, const struct json *receipt);

bool log_run(struct call *call, struct err *err);
void log_show(const struct json *result, struct screen *screen);
