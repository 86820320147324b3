#include "formats/html/content/words.h"

enum {
    STARTS = 1 << 0,    /* may be the first byte of a word */
    JOINS = 1 << 1,     /* goes on with a word of letters */
    CONTINUES = 1 << 2, /* is a later byte of a character */
    LETTER = STARTS | JOINS,
};

/* Of UTF-8's lead bytes, C2 and E2 start signs and punctuation, and E3 to E9 Chinese and Japanese. */
static const uint8_t byte_kinds[256] = {
    ['0' ... '9'] = LETTER,   ['A' ... 'Z'] = LETTER,
    ['a' ... 'z'] = LETTER,   [0x80 ... 0xbf] = JOINS | CONTINUES,
    [0xc3 ... 0xe1] = LETTER, [0xe3 ... 0xe9] = STARTS,
    [0xea ... 0xee] = LETTER,
};

static unsigned kind_of(char c)
{
    return byte_kinds[(unsigned char)c];
}

/* What the rest of a word is made of, by its first byte. */
static unsigned following(unsigned kind)
{
    return kind & JOINS ? JOINS : CONTINUES;
}

bool next_word(struct str *rest, struct str *word)
{
    const char *text = rest->ptr;
    size_t start = 0, len = rest->len;
    while (start < len && !(kind_of(text[start]) & STARTS))
        start++;
    if (start == len)
        return false;
    size_t end = start + 1;
    for (unsigned wanted = following(kind_of(text[start])); end < len && kind_of(text[end]) & wanted;)
        end++;
    *word = (struct str){ text + start, end - start };
    *rest = (struct str){ text + end, len - end };
    return true;
}

/* Without a branch at each word's end, which a processor cannot predict. */
uint32_t count_words(struct str text)
{
    uint32_t count = 0;
    bool in_letters = false;
    for (size_t i = 0; i < text.len; i++) {
        unsigned kind = kind_of(text.ptr[i]);
        bool goes_on = in_letters & ((kind & JOINS) != 0);
        count += !goes_on & ((kind & STARTS) != 0);
        in_letters = goes_on | (kind == LETTER);
    }
    return count;
}

uint32_t word_hash(struct str word)
{
    uint32_t hash = 2166136261U; /* FNV-1a */
    for (size_t i = 0; i < word.len; i++)
        hash = (hash ^ (unsigned char)(is_digit(word.ptr[i]) ? '0' : to_lower(word.ptr[i]))) * 16777619U;
    return hash ^ (hash >> 15);
}
