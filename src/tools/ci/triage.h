#pragma once

#include "command/call.h"

bool triage_run(struct call *call, struct err *err);
