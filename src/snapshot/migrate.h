/*
 * Moves what version 0.1.0 saved into the store. Those acts are older than any snapshot, so they get a
 * history of their own, whose key is the project's with MIGRATED_SUFFIX.
 */
#pragma once

#include "snapshot/store/store.h"

#define MIGRATED_SUFFIX "-0.1.0"

/* Does nothing once all has been moved. At the deadline, by clock_steady_ms, it leaves the rest for later. */
MUST_USE bool store_migrate(struct store *store, int64_t deadline_ms, struct err *err);
