#pragma once

#include "command/call.h"

extern const struct command app_commands[];

bool app_verb_run(struct call *call, struct err *err);
