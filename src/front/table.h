/* The one command table: every area's rows, in the order in which help lists them. */
#pragma once

#include "base/command.h"

extern const struct command *const command_table[];
