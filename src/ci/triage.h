#pragma once

#include "base/call.h"

bool triage_run(struct call *call, struct err *err);
