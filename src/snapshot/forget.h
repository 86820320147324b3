/* Removing what the snapshots hold of one session. */
#pragma once

#include "snapshot/store/store.h"

/*
 * Removes the copies of secret files that were made for the session, unless another session's call replaced
 * them. With `everything`, its changes go too. The store must be open for this process alone.
 */
MUST_USE bool store_forget(struct store *store, const char *session, bool everything,
                           bool (*is_secret)(const char *path), struct err *err);
