/* Memory with the lifetime of one request. Allocation aborts when memory runs out, so bound inputs first. */
#pragma once

#include "base/attr.h"

/* A zeroed arena is empty and ready. One thread uses it at a time. */
struct arena {
    struct arena_block *blocks;
    char *next, *end;
    size_t block_bytes;
};

/* Zeroed memory, aligned for any type. */
__attribute__((returns_nonnull)) void *arena_alloc(struct arena *arena, size_t count, size_t size);
#define ARENA_NEW(arena, type) ((type *)arena_alloc(arena, 1, sizeof(type)))
#define ARENA_ARRAY(arena, type, count) ((type *)arena_alloc(arena, count, sizeof(type)))

/* Uninitialised memory. */
__attribute__((returns_nonnull)) void *arena_bytes(struct arena *arena, size_t size);

/* Enlarges an allocation (or NULL) as realloc does. A large one is not left behind as garbage. */
__attribute__((returns_nonnull)) void *arena_grow(struct arena *arena, void *old, size_t old_size,
                                                  size_t size);

/* Frees everything but keeps a block, for loops that must run in flat memory. */
void arena_reset(struct arena *arena);
void arena_release(struct arena *arena);
