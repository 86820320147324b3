/*
 * Finding the few receipts that set a run's authority among any number of actions. Each action says where
 * the latest of them is, as `authority_seq` and `authority_offset`, so a reader jumps over the rest.
 */
#pragma once

#include "ledger/reader.h"

/* Adds the two members for the next receipt. The session is locked, and the reader has no filter. */
void trail_mark(struct reader *reader, struct json *fields);

/* Those receipts, oldest first. */
struct json *trail_read(struct arena *arena, struct reader *reader);
