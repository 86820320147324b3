/*
 * Workers are programs in libexec/telos that hold the heavy libraries. One serves a single call:
 * the request and then progress and the result travel as JSON lines on descriptor 3.
 */
#pragma once

#include "base/call.h"

/* Runs the call in its row's worker, and leaves the result in the call. */
MUST_USE bool worker_call(struct call *call, struct err *err);

/* The whole of a worker's main. `area` is the rows that it serves. */
int worker_main(const struct command *area);
