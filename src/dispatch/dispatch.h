/* The dispatcher: the one way from any front end to a handler. */
#pragma once

#include "command/call.h"

/*
 * Checks the arguments and the caller's authority against the row, runs the handler here or in its
 * worker, and derives the exit status. The front end sets arena, table, command, args and from_agent.
 */
MUST_USE bool dispatch(struct call *call, struct err *err);

/* The summary of a result, for a person. */
void show_result(const struct command *command, const struct json *result, struct screen *screen);
