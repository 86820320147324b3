/*
 * Workers are programs in libexec/telos that hold the heavy libraries. One serves a single call,
 * which reaches it on descriptor 3 as command/remote.h describes.
 */
#pragma once

#include "command/call.h"

/* Runs the call in its row's worker, and leaves the result in the call. */
MUST_USE bool worker_call(struct call *call, struct err *err);

/* The whole of a worker's main. `area` is the rows that it serves. */
int worker_main(const struct command *area);
