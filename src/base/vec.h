/* Growing arrays in an arena. A zeroed one is empty; a push invalidates pointers to its items. */
#pragma once

#include "base/arena.h"

#define VEC_FIELDS(type) \
    type *items;         \
    size_t count, capacity

#define VEC(type)         \
    struct {              \
        VEC_FIELDS(type); \
    }

#define VEC_PUSH(arena, vec, ...)                                                                         \
    do {                                                                                                  \
        __typeof__(*(vec)->items) pushed_ = (__VA_ARGS__);                                                \
        if (!(vec)->items || (vec)->count == (vec)->capacity)                                             \
            (vec)->items = vec_grow(arena, (void *)(vec)->items, &(vec)->capacity, sizeof *(vec)->items); \
        (vec)->items[(vec)->count++] = pushed_;                                                           \
    } while (0)

/* Declares `item` as a pointer to each item in turn. */
#define VEC_EACH(item, vec) \
    for (__typeof__(*(vec)->items) *item = (vec)->items; item && item < (vec)->items + (vec)->count; item++)

/* A pointer to the last item, or NULL. */
#define VEC_LAST(vec) ((vec)->count ? &(vec)->items[(vec)->count - 1] : NULL)

#define VEC_SORT(vec, compare) \
    ((vec)->count > 1 ? qsort((void *)(vec)->items, (vec)->count, sizeof *(vec)->items, compare) : (void)0)

static inline void *vec_grow(struct arena *arena, void *items, size_t *capacity, size_t item_size)
{
    size_t old_size = *capacity * item_size;
    *capacity = MAX(*capacity * 2, 4);
    return arena_grow(arena, items, old_size, *capacity * item_size);
}
