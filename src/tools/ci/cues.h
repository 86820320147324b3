/* What one line of a build log looks like. The excerpt's model reads these, and never the words themselves.
 */
#pragma once

#include "base/str.h"

enum cue {
    /* From words. */
    CUE_ERROR,
    CUE_FAIL,
    CUE_CRASH,
    CUE_ASSERTION,
    CUE_LACK, /* something is missing, refused or invalid */
    CUE_WARNING,
    CUE_SUCCESS,
    CUE_CHORE,
    CUE_ECHO,    /* a wrapper that only passes a failure on */
    CUE_VERDICT, /* "error:", "FAILED", a cross: the word is the line's point */
    CUE_TALLY,   /* "3 failed" */
    CUE_KEY,     /* a private key starts */
    /* From its form. */
    CUE_LOCATION,
    CUE_DIFF,
    CUE_FRAME,
    CUE_HEADING,
    CUE_INDENT,
    CUE_BLANK,
    /* From the reader. */
    CUE_RED,
    CUE_STEP,
    CUE_EXIT,   /* the CI service says that a step failed */
    CUE_SCRIPT, /* the service echoes a step's script and settings */
    CUE_REPORT, /* a tool that checks/ knows names a failure, or sums failures up */
    CUE_COUNT,
};

#define CUE(name) (1U << CUE_##name)

/* Fast enough for every line of a large log. */
uint32_t cues_of_words(struct str line);
uint32_t cues_of_form(struct str line);
