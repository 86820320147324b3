/* `telos completion`: the scripts ask the program for each word, so they never go stale. */
#pragma once

#include "command/call.h"

bool completion_run(struct call *call, struct err *err);
