/* For `telos log --stat`: the files that each call changed. */
#pragma once

#include "command/call.h"
#include "snapshot/store/store.h"

/* Sets the entry's `files`, if the call took snapshots and they have not expired. The store must be open. */
void log_add_changes(struct store *store, const struct json *decision, struct json *entry);
