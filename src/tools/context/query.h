/* A task or a bug report, as terms to look for and places that it cites. */
#pragma once

#include "base/map.h"

#define QUERY_MAX_BYTES MIB
#define MAX_TERMS 640

enum term_kind {
    TERM_WORD,   /* a stem, which matches inside identifiers and with any common ending */
    TERM_PAIR,   /* two such words side by side, however they are joined */
    TERM_NAME,   /* a whole identifier */
    TERM_PHRASE, /* three words as they were typed, which is how error text is found */
};

struct term {
    struct str text; /* in lower case */
    enum term_kind kind;
    float weight;
    bool in_title;
    const char *spelling;   /* as it was first typed */
    struct str left, right; /* of a pair */
};

/* A path or a dotted module name in the query. */
struct citation {
    const char *path; /* a module's has slashes and no extension */
    int64_t line;     /* 0 if it gives none */
    float weight;
    bool is_module;
};

struct query {
    VEC(struct term) terms;
    VEC(struct citation) citations;
    bool about_tests, about_docs, about_flags;
};

struct query query_parse(struct arena *arena, struct str text);

/* Whether these letters may follow a stem. */
bool is_word_ending(struct str letters);

static inline bool is_name_char(char c)
{
    return is_alnum(c) || c == '_';
}

/* Chinese and Japanese have no spaces, so there a word may start at any character. */
static inline bool starts_unspaced(char c)
{
    return (unsigned char)(c - 0xe3) < 7;
}
