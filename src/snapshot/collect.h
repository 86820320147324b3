/* Keeps the store within its size and age. */
#pragma once

#include "base/system/clock.h"
#include "snapshot/store/store.h"

/* The owner's sole copies stay this long, whatever the limits say. */
#define SOLE_COPY_MS (30 * DAY_MS)

struct collection {
    int64_t removed, freed_bytes, kept, kept_bytes, sole_bytes;
};

/* The store must be open for this process alone. */
MUST_USE bool store_collect(struct store *store, bool dry_run, struct collection *result, struct err *err);

/* Opens the store for writing. It is collected first if a day has passed, or if it is filling up. */
MUST_USE bool store_open_tidy(struct store *store, struct err *err);

/* Marks the snapshot's entries whose copy was removed, so that the next snapshot copies them again. */
MUST_USE bool history_note_removed(struct history *history, const struct map *digests, struct err *err);
