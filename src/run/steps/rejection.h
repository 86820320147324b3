/* A line of a rejection's summary: "AC1 | what is missing | how it was verified | Stage1: yes". */
#pragma once

#include "formats/json.h"

#define REJECTION_FORM \
    "AC1 | what is missing | how it was verified | Stage1: yes (or no: whether a check caught it)"

/* {ac, missing, verifiedBy}, or NULL for a line of another form. */
struct json *rejection_parse(struct arena *arena, struct str line, bool *caught_by_check);
