/* The little English that reading a boundary takes. Words are in lower case. */
#pragma once

#include "base/str.h"

/* Kinds of verbs that a boundary and a tool may spell differently and mean alike. */
enum verb_kind {
    VERB_NONE,
    VERB_OTHER,
    VERB_LIGHT, /* leaves the meaning to its noun, as in "issue a refund" */
    VERB_READ,
    VERB_CREATE,
    VERB_CHANGE,
    VERB_DELETE,
};

/* What all inflections and spellings of a word share: "cancel" for cancels, cancelled and cancellation. */
const char *word_stem(struct arena *arena, const char *word);
/* The words of a text or an identifier, without accents. */
struct strings words_of(struct arena *arena, struct str text);

/* Of a verb in its plain form. VERB_NONE for any other word. */
enum verb_kind verb_kind_of(const char *word);
/* A verb that, in a tool's name, is as often the thing acted on: "order" in order_refund. */
bool is_also_noun(const char *word);
/* An article, a preposition or the like, which no tool's name would repeat. */
bool is_small_word(const char *word);
bool is_preposition(const char *word);
