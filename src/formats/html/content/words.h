/* Words as the model counts them. Each character of a script without spaces is one. */
#pragma once

#include "base/str.h"

/* Takes the next word off *rest. */
bool next_word(struct str *rest, struct str *word);
uint32_t count_words(struct str text);
/* The same in any ASCII letter case, with all digits alike. */
uint32_t word_hash(struct str word);
