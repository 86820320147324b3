/* Content keeps its author when it is moved, or when it comes back from a stash or a backup. */
#pragma once

#include "snapshot/store/store.h"

/* Marks the new changes whose content left a path before: among themselves, or if `recalls`, in the journal.
 */
void lineage_trace(struct history *history, struct changes *changes, bool recalls);
