/* Reads the files that a scan found, and makes sure that the store can give each one back. */
#pragma once

#include "snapshot/scan.h"

/*
 * Sets the digests and the keeping of every sighting that needs it. What does not fit is left out, and is no
 * error. Returns whether any of the content was there before, and so may have an author already.
 */
bool keep_contents(struct scan *scan);

/* Has the next snapshot copy the files that had no room, as far as there is room for them now. */
void keep_retry_crowded_out(struct history *history);
