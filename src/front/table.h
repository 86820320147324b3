/* The one command table: every area's rows, in the order in which help lists them. */
#pragma once

#include "command/offer.h"

extern const struct command *const command_table[];
extern const struct prompt *const prompt_table[];
extern const struct resource *const resource_table[];
