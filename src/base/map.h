/* A hash table from byte strings to pointers, in an arena. Start one as `struct map map = { arena };`. */
#pragma once

#include "base/str.h"

struct map_entry {
    struct str key;
    void *value;
};

/* Keys are borrowed. `entries` is in the order of insertion. */
struct map {
    struct arena *arena;
    VEC(struct map_entry) entries;
    uint32_t *slots;
    size_t slot_count;
};

/* NULL if key is absent. */
struct map_entry *map_find(const struct map *map, struct str key);
void *map_get(const struct map *map, struct str key);

/* The entry of key, added with a NULL value if absent. Valid until the next addition. */
struct map_entry *map_entry(struct map *map, struct str key);

/* For a map used as a set: whether key was new. */
bool map_add(struct map *map, struct str key);

/* Fast and not cryptographic. */
uint64_t hash_bytes(struct str bytes);
