#include "tools/context/match.h"

#define BLOCK 64
#define SLOT_BITS 14
#define FOLD 0x2020202020202020ULL /* makes letters lower case; a full comparison follows */

struct entry {
    uint64_t head, mask; /* its first eight bytes */
    uint16_t next;       /* with the same first three; like a slot, a term's number plus one */
    uint16_t first_pair; /* that it ends */
};

struct matcher {
    const struct term *terms;
    uint16_t slots[1 << SLOT_BITS];
    struct entry entries[MAX_TERMS];
    uint16_t pair_left[MAX_TERMS];
};

static uint64_t eight_at(const void *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

static size_t slot_of(uint64_t head)
{
    return (uint32_t)head * (0x9e3779U << 8) >> (32 - SLOT_BITS);
}

static uint16_t word_number(const struct query *query, struct str stem)
{
    VEC_EACH (term, &query->terms)
        if (term->kind == TERM_WORD && str_eq(term->text, stem))
            return (uint16_t)(term - query->terms.items + 1);
    return 0;
}

const struct matcher *matcher_new(struct arena *arena, const struct query *query)
{
    struct matcher *matcher = ARENA_NEW(arena, struct matcher);
    matcher->terms = query->terms.items;
    for (size_t i = 0; i < query->terms.count; i++) {
        const struct term *term = &matcher->terms[i];
        struct entry *entry = &matcher->entries[i];
        memcpy(&entry->head, term->text.ptr, MIN(term->text.len, 8));
        memset(&entry->mask, 0xff, MIN(term->text.len, 8));
        entry->head = (entry->head | FOLD) & entry->mask;
        uint16_t *chain = &matcher->slots[slot_of(entry->head)];
        if (term->kind == TERM_PAIR) {
            uint16_t right = word_number(query, term->right);
            matcher->pair_left[i] = word_number(query, term->left);
            if (!right || !matcher->pair_left[i])
                continue;
            chain = &matcher->entries[right - 1].first_pair;
        }
        entry->next = *chain;
        *chain = (uint16_t)(i + 1);
    }
    return matcher;
}

/* A bit for each byte at which a word starts, also inside camelCase and HTTPServer. */
static uint64_t word_starts(const char *block)
{
    unsigned char flags[BLOCK];
    for (int i = 0; i < BLOCK; i++) {
        unsigned char c = (unsigned char)block[i], before = (unsigned char)block[i - 1],
                      after = (unsigned char)block[i + 1];
        unsigned char upper = (unsigned char)(c - 'A') < 26, lower = (unsigned char)(c - 'a') < 26,
                      was_letter = (unsigned char)((before | 0x20) - 'a') < 26,
                      was_upper = (unsigned char)(before - 'A') < 26,
                      then_lower = (unsigned char)(after - 'a') < 26;
        flags[i] = (unsigned char)((lower & !was_letter) | (upper & ((!was_upper) | then_lower)) |
                                   ((c >= 0xc0) & !was_letter & (before < 0x80)) | starts_unspaced((char)c));
    }
    uint64_t bits = 0;
    for (int i = 0; i < BLOCK; i += 8)
        bits |= eight_at(flags + i) * 0x0102040810204080ULL >> 56 << i;
    return bits;
}

/* Where the term ends if it stands here, or NULL. */
static const char *match_end(const struct term *term, const char *at)
{
    for (size_t i = (unsigned char)*at < 0x80 && term->kind == TERM_WORD ? 8 : 0; i < term->text.len; i++)
        if (to_lower(at[i]) != term->text.ptr[i])
            return NULL;
    const char *end = at + term->text.len;
    if (term->kind != TERM_WORD)
        return is_name_char(*end) || is_alnum(at[-1]) || (at[-1] == '_' && is_alnum(at[-2])) ? NULL : end;
    struct str ending = { end };
    bool capitals = is_upper(end[-1]);
    while (capitals ? is_upper(end[ending.len]) && !is_lower(end[ending.len + 1]) : is_lower(end[ending.len]))
        ending.len++;
    return !ending.len || is_word_ending(ending) ? end + ending.len : NULL;
}

void matcher_find(const struct matcher *matcher, struct arena *arena, struct str padded, struct hits *hits)
{
    const char *last_end = NULL;
    uint16_t last_word = 0;
    hits->count = 0;
    for (const char *block = padded.ptr; block < padded.ptr + padded.len; block += BLOCK) {
        /* Without a branch for each word, since few have a slot. */
        uint64_t wanted = 0;
        for (uint64_t starts = word_starts(block); starts; starts &= starts - 1)
            wanted |=
                starts & -starts &
                -(uint64_t)(matcher->slots[slot_of(eight_at(block + __builtin_ctzll(starts)) | FOLD)] != 0);
        for (; wanted; wanted &= wanted - 1) {
            const char *at = block + __builtin_ctzll(wanted), *end;
            uint64_t head = eight_at(at) | FOLD;
            uint32_t offset = (uint32_t)(at - padded.ptr);
            uint16_t neighbour = last_word && at >= last_end && at <= last_end + 1 ? last_word : 0;
            for (uint16_t number = matcher->slots[slot_of(head)]; number;
                 number = matcher->entries[number - 1].next) {
                const struct entry *entry = &matcher->entries[number - 1];
                if ((head & entry->mask) != entry->head ||
                    !(end = match_end(&matcher->terms[number - 1], at)))
                    continue;
                VEC_PUSH(arena, hits, (struct hit){ offset, number - 1U });
                if (matcher->terms[number - 1].kind != TERM_WORD)
                    continue;
                for (uint16_t pair = neighbour ? entry->first_pair : 0; pair;
                     pair = matcher->entries[pair - 1].next)
                    if (matcher->pair_left[pair - 1] == neighbour)
                        VEC_PUSH(arena, hits, (struct hit){ offset, pair - 1U });
                last_word = number;
                last_end = end;
            }
        }
    }
}

struct hits matcher_find_in(const struct matcher *matcher, struct arena *arena, struct str text)
{
    struct hits hits = { 0 };
    char *padded = ARENA_ARRAY(arena, char, text.len + 2 * MATCH_PADDING) + MATCH_PADDING;
    if (text.len)
        matcher_find(matcher, arena, (struct str){ memcpy(padded, text.ptr, text.len), text.len }, &hits);
    return hits;
}
