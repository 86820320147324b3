#pragma once

#include "command/command.h"

extern const struct command extract_commands[];
