/* From the words of a command line to a call's arguments. */
#pragma once

#include "command/call.h"

/* The flags that every command takes. A row's own parameter of the same name wins. */
extern const struct command common_flags;

/* Fills call->args from `words`, and *common with those of common_flags. */
MUST_USE bool flags_parse(struct call *call, const char *const *words, struct json **common, struct err *err);
