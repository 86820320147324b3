/* One loop, shared among the machine's cores. */
#pragma once

#include "base/attr.h"

#define PARALLEL_MAX_THREADS 8

/* Does the items [first, end). `thread` is below PARALLEL_MAX_THREADS, and no two running steps share it. */
typedef void parallel_step(void *context, size_t thread, size_t first, size_t end);

/* Hands out `count` items in order, `turn` at a time. A thread is started only if there is a turn for it. */
void parallel_for(size_t count, size_t turn, parallel_step *step, void *context);
