/* `telos completion`: the scripts ask the program for each word, so they never go stale. */
#pragma once

#include "base/call.h"

bool completion_run(struct call *call, struct err *err);
