/* `telos confirm`: the owner's side of holds. */
#pragma once

#include "command/call.h"

bool confirm_list_run(struct call *call, struct err *err);
void confirm_list_show(const struct json *result, struct screen *screen);
/* Approves or rejects, by the row's name. */
bool confirm_decide_run(struct call *call, struct err *err);
void confirm_decide_show(const struct json *result, struct screen *screen);
bool confirm_watch_run(struct call *call, struct err *err);
