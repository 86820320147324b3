/* The one pass of `stat` that a snapshot of the whole project costs. */
#pragma once

#include "snapshot/store/index.h"

/* Adds each swept path that may no longer be as the index has it. */
void snapshot_sweep(const struct index *index, struct strings *suspects);
