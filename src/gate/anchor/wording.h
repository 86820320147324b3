/* Turns a tool call, and an anchor's sentences, into the plain words that the model was trained on. */
#pragma once

#include "base/json.h"

/* Paths, flags and identifiers become words; ids, dates and mail domains go. */
const char *plain_words(struct arena *arena, struct str text);

/* A boundary as the deed that it forbids. Similarity cannot see a "never". */
const char *without_negation(struct arena *arena, const char *text);
/* The items and clauses of a sentence. */
void add_clauses(struct arena *arena, const char *text, struct strings *clauses);

#define MAX_PASSAGES 256

struct worded_call {
    /* The arguments, whole if they are short, and otherwise sentence by sentence so that none is diluted. */
    struct strings passages;
    bool cut; /* there were more than MAX_PASSAGES, and the middle ones are left out */
    const char
        *aim; /* the tool with its target or its one passage; else NULL, and each passage is its own aim */
    const char *folder; /* the first word of its path, or NULL */
    bool only_looks, has_recipient, is_code;
};

struct worded_call word_call(struct arena *arena, const char *tool, const struct json *input);
