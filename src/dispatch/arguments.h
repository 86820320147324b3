/* The one validator of arguments, for the command line and MCP alike. */
#pragma once

#include "command/call.h"

/* A parameter's value from the way it is spelled on the command line. */
MUST_USE bool argument_from_text(struct arena *arena, const struct param *param, const char *text,
                                 struct json **out, struct err *err);

/* Refuses unknown, missing and ill-typed arguments of the call, and fills in the fallbacks. */
MUST_USE bool arguments_check(struct call *call, struct err *err);
