#pragma once

#include "command/call.h"

extern const struct command docs_commands[];

bool presentation_run(struct call *call, struct err *err);
bool operator_run(struct call *call, struct err *err);
