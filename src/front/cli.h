/* The command line. */
#pragma once

#include "command/command.h"

/* Runs the command that `words` name, prints its result or error, and returns the exit status. */
int cli_run(struct arena *arena, const struct command *const *table, const char *const *words);
