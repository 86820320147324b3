/* Long text, a part at a time. */
#pragma once

#include "command/call.h"

/* Leaves room for the rest of a result within 16 kB. */
#define USUAL_TEXT_BYTES 14000

/* Sets `text` from the call's offset and max_bytes, in whole lines, and `next_offset` if more follows. */
void add_text_window(const struct call *call, struct str text, struct json *output);
