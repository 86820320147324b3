#pragma once

#include "base/call.h"

MUST_USE bool reach_fetch_run(struct call *call, struct err *err);
