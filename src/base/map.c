#include "base/map.h"

static uint64_t mix(uint64_t hash, uint64_t word)
{
    __uint128_t product = (__uint128_t)(hash ^ word) * 0x9e3779b97f4a7c15U;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

uint64_t hash_bytes(struct str bytes)
{
    uint64_t hash = bytes.len, word = 0;
    size_t at = 0;
    for (; at + sizeof word <= bytes.len; at += sizeof word) {
        memcpy(&word, bytes.ptr + at, sizeof word);
        hash = mix(hash, word);
    }
    for (word = 1; at < bytes.len; at++)
        word = word << 8 | (unsigned char)bytes.ptr[at];
    return mix(hash, word);
}

/* A slot holds an entry's index plus one, or zero when free. */
static uint32_t *slot_of(const struct map *map, struct str key)
{
    for (size_t at = hash_bytes(key);; at++) {
        uint32_t *slot = &map->slots[at & (map->slot_count - 1)];
        if (!*slot || str_eq(map->entries.items[*slot - 1].key, key))
            return slot;
    }
}

struct map_entry *map_find(const struct map *map, struct str key)
{
    uint32_t slot = map->slot_count ? *slot_of(map, key) : 0;
    return slot ? &map->entries.items[slot - 1] : NULL;
}

void *map_get(const struct map *map, struct str key)
{
    const struct map_entry *entry = map_find(map, key);
    return entry ? entry->value : NULL;
}

static void rehash(struct map *map)
{
    size_t old_size = map->slot_count * sizeof *map->slots;
    map->slot_count = MAX(map->slot_count * 2, 16);
    map->slots = arena_grow(map->arena, map->slots, old_size, map->slot_count * sizeof *map->slots);
    memset(map->slots, 0, map->slot_count * sizeof *map->slots);
    for (size_t i = 0; i < map->entries.count; i++)
        *slot_of(map, map->entries.items[i].key) = (uint32_t)i + 1;
}

struct map_entry *map_entry(struct map *map, struct str key)
{
    if (map->entries.count * 2 >= map->slot_count)
        rehash(map);
    uint32_t *slot = slot_of(map, key);
    if (!*slot) {
        VEC_PUSH(map->arena, &map->entries, (struct map_entry){ key, NULL });
        *slot = (uint32_t)map->entries.count;
    }
    return &map->entries.items[*slot - 1];
}

bool map_add(struct map *map, struct str key)
{
    size_t before = map->entries.count;
    map_entry(map, key);
    return map->entries.count > before;
}
