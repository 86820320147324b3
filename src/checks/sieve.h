/* Finds any of a few hundred phrases in a line, in either letter case, at a cost that their number hardly
 * moves. */
#pragma once

#include "base/str.h"

#define SIEVE_KEY_BYTES 4 /* the least that a phrase has */
#define SIEVE_SLOT_BITS 12

struct sieve_phrase {
    struct str text;
    uint32_t value;
    uint8_t next; /* in the same slot; 0 ends the chain */
};

/* A zeroed one is empty. */
struct sieve {
    struct sieve_phrase phrases[UINT8_MAX + 1];
    uint8_t slots[1 << SIEVE_SLOT_BITS], count;
};

static inline size_t sieve_slot(const char *bytes)
{
    uint32_t key = 0, lower_case = 0x20202020U;
    memcpy(&key, bytes, SIEVE_KEY_BYTES);
    return (key | lower_case) * 2654435761U >> (32 - SIEVE_SLOT_BITS);
}

/* `phrases` has a bar between each two, and is borrowed. */
static inline void sieve_add(struct sieve *sieve, const char *phrases, uint32_t value)
{
    for (struct str rest = str_of(phrases), text; str_next(&rest, '|', &text);) {
        if (text.len < SIEVE_KEY_BYTES || sieve->count == UINT8_MAX)
            BUG("a phrase is too short, or the sieve is full");
        uint8_t *slot = &sieve->slots[sieve_slot(text.ptr)];
        sieve->phrases[++sieve->count] = (struct sieve_phrase){ text, value, *slot };
        *slot = sieve->count;
    }
}

/* Runs the statement that follows for each `phrase` that is found, with its offset in `at`. */
#define SIEVE_EACH(phrase, at, sieve, line)                                        \
    for (size_t at = 0; at + SIEVE_KEY_BYTES <= (line).len; at++)                  \
        for (const struct sieve_phrase *phrase =                                   \
                 &(sieve)->phrases[(sieve)->slots[sieve_slot((line).ptr + at)]];   \
             phrase != (sieve)->phrases; phrase = &(sieve)->phrases[phrase->next]) \
            if (str_starts_nocase(str_from(line, at), phrase->text))
