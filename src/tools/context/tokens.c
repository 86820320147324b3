#include "tools/context/tokens.h"

#include <utf8proc.h>

#include "base/system/embedded.h"
#include "base/text/utf8.h"

/*
 * o200k.bin, from bench/token_table.py, is a hash table without its keys: a slot holds a token's rank and
 * 14 more bits of its hash. So about one string in 2,000 passes for a token, which TOKEN_MARGIN covers.
 */
extern const struct embedded_file token_table[];
#define RANK_BITS 18
#define SLOT_MASK ((1U << RANK_BITS) - 1)
#define NO_TOKEN SLOT_MASK
#define MERGE_BYTES 128 /* a longer word is counted in parts, which gives no fewer tokens to speak of */

static uint32_t rank_of(const char *bytes, size_t len)
{
    uint64_t hash = 0xcbf29ce484222325; /* FNV-1a */
    for (size_t i = 0; i < len; i++)
        hash = (hash ^ (unsigned char)bytes[i]) * 0x100000001b3;
    hash = (hash ^ hash >> 32) * 0x9e3779b97f4a7c15 >> 32;
    for (uint64_t at = hash, slot = 0;; at++) {
        memcpy(&slot, token_table->content.ptr + 4 * (at & SLOT_MASK), 4);
        if ((slot & SLOT_MASK) == NO_TOKEN || slot >> RANK_BITS == hash >> RANK_BITS)
            return slot & SLOT_MASK;
    }
}

/* Byte-pair encoding: the two neighbours that make the earliest token merge, until none do. */
static size_t count_merged(struct str word)
{
    if (word.len == 1 || rank_of(word.ptr, word.len) != NO_TOKEN)
        return 1;
    uint32_t starts[MERGE_BYTES + 1], ranks[MERGE_BYTES] = { 0 };
    size_t count = word.len;
    for (uint32_t i = 0; i <= count; i++)
        starts[i] = i;
    for (size_t i = 0; i + 1 < count; i++)
        ranks[i] = rank_of(word.ptr + i, 2);
    while (count > 1) {
        size_t best = 0;
        for (size_t i = 1; i + 1 < count; i++)
            best = ranks[i] < ranks[best] ? i : best;
        if (ranks[best] == NO_TOKEN)
            break;
        count--;
        memmove(&starts[best + 1], &starts[best + 2], (count - best) * sizeof *starts);
        memmove(&ranks[best], &ranks[best + 1], (count - best) * sizeof *ranks);
        for (size_t i = best ? best - 1 : 0; i <= best && i + 1 < count; i++)
            ranks[i] = rank_of(word.ptr + starts[i], starts[i + 2] - starts[i]);
    }
    return count;
}

enum class { UPPER = 1, LOWER = 2, MARK = 4, NUMBER = 8, BLANK = 16, BREAK = 32, OTHER = 64, SLASH = 128 };

static unsigned class_of(uint32_t point)
{
    if (point < 0x80) {
        char c = (char)point;
        return is_lower(c)              ? LOWER
               : is_upper(c)            ? UPPER
               : is_digit(c)            ? NUMBER
               : c == '\n' || c == '\r' ? BREAK
               : is_space(c)            ? BLANK
                                        : OTHER | (c == '/' ? SLASH : 0);
    }
    const char *category = utf8proc_category_string((int32_t)MIN(point, 0x10ffff));
    if (*category == 'L')
        return category[1] == 'l' ? LOWER : is_one_of(category[1], "ut") ? UPPER : UPPER | LOWER;
    return *category == 'M'   ? UPPER | LOWER | MARK
           : *category == 'N' ? NUMBER
           : *category == 'Z' ? BLANK
                              : OTHER;
}

/* Takes up to `most` characters of these classes, and says whether there was one. */
static bool take(struct str *rest, unsigned classes, size_t most)
{
    size_t taken = 0;
    for (struct str next = *rest; taken < most && next.len && (class_of(utf8_next(&next)) & classes); taken++)
        *rest = next;
    return taken > 0;
}

static bool take_word(struct str *text)
{
    struct str rest = *text;
    take(&rest, OTHER | BLANK, 1);
    bool capitals = take(&rest, UPPER, SIZE_MAX);
    if (!take(&rest, LOWER, SIZE_MAX) && !capitals)
        return false;
    LIST_EACH (ending, starts_with(rest.len ? rest.ptr : "", "'")
                           ? LIST("'s", "'t", "'re", "'ve", "'m", "'ll", "'d")
                           : NULL)
        if (str_starts_nocase(rest, str_of(ending))) {
            rest = str_from(rest, strlen(ending));
            break;
        }
    *text = rest;
    return true;
}

static bool take_symbols(struct str *text)
{
    struct str rest = *text;
    str_skip(&rest, STR(" "));
    if (!take(&rest, OTHER | MARK, SIZE_MAX))
        return false;
    take(&rest, BREAK | SLASH, SIZE_MAX);
    *text = rest;
    return true;
}

/* Up to the last line break; or else all but the blank that goes with the next word. */
static void take_space(struct str *text)
{
    struct str rest = *text, last = rest, after_break = { 0 };
    for (struct str before = rest; take(&rest, BLANK | BREAK, 1); before = rest) {
        last = before;
        after_break = is_one_of(*before.ptr, "\r\n") ? rest : after_break;
    }
    *text = after_break.ptr ? after_break : rest.len && last.ptr != text->ptr ? last : rest;
}

size_t tokens_count(struct str text)
{
    size_t count = 0;
    while (text.len) {
        struct str word = text;
        if (!take_word(&text) && !take(&text, NUMBER, 3) && !take_symbols(&text))
            take_space(&text);
        for (word.len -= text.len; word.len; word = str_from(word, MERGE_BYTES))
            count += count_merged(str_slice(word, 0, MERGE_BYTES));
    }
    return count;
}
