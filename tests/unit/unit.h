/* What the unit tests share. */
#pragma once

#include "base/str.h"

#include <setjmp.h>

/* After our headers, since both define `fail`. */
#undef fail
#include <cmocka.h>

#define TEST(name)                                      \
    static void name##_in(struct arena *arena);         \
    static void name(void **state)                      \
    {                                                   \
        (void)state;                                    \
        AUTO(arena_release) struct arena arena = { 0 }; \
        name##_in(&arena);                              \
    }                                                   \
    static void name##_in(__attribute__((unused)) struct arena *arena)

/* xorshift64: the same cases on every run. */
static inline size_t random_below(uint64_t *seed, size_t bound)
{
    *seed ^= *seed << 13;
    *seed ^= *seed >> 7;
    *seed ^= *seed << 17;
    return *seed % bound;
}

static inline const char *random_text(struct arena *arena, uint64_t *seed, const char *alphabet,
                                      size_t max_len)
{
    size_t len = random_below(seed, max_len + 1);
    char *text = arena_alloc(arena, len + 1, 1);
    for (size_t i = 0; i < len; i++)
        text[i] = alphabet[random_below(seed, strlen(alphabet))];
    return text;
}
