/* `telos install`, `update`, `uninstall` and `update-status`. */
#pragma once

#include "command/call.h"

bool install_run(struct call *call, struct err *err);
bool update_run(struct call *call, struct err *err);
bool uninstall_run(struct call *call, struct err *err);
void install_show(const struct json *result, struct screen *screen);

bool update_status_run(struct call *call, struct err *err);
void update_status_show(const struct json *result, struct screen *screen);
