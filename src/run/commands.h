#pragma once

#include "command/command.h"

extern const struct command run_commands[];
