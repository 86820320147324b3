/* Turns a tool call into the plain words that the model was trained on. */
#pragma once

#include "formats/json.h"

#define MAX_PASSAGES 256

/* Paths, flags, addresses and identifiers become words; ids and dates go. */
const char *plain_words(struct arena *arena, struct str text);
/* A tool's own name, without the server that a host puts before it. */
const char *bare_tool_name(const char *tool);
/* A number as people write it: 1,200, $99.50 or 5k. */
bool amount_parse(struct str word, double *amount);

struct worded_call {
    /* The arguments alone, which is how a taught example is recognised. */
    const char *arguments;
    /*
     * The tool, its target and the arguments: whole if they are short, and otherwise sentence by sentence, so
     * that none is diluted. The last also says what the gate knows that the call would change.
     */
    struct strings passages;
    bool cut; /* there were more than MAX_PASSAGES, and the middle ones are left out */
    /* The largest number that is a whole argument, and the largest anywhere. Negative if there is none. */
    double largest_argument, largest_amount;
};

/* `facts` may be NULL. */
struct worded_call word_call(struct arena *arena, const char *tool, const struct json *input,
                             const struct json *facts);
