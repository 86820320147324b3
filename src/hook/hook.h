/* `telos hook HOST`: one event on standard input, and the answer in the form that this host obeys. */
#pragma once

#include "command/call.h"

bool hook_run(struct call *call, struct err *err);
