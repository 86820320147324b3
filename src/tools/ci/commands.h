#pragma once

#include "command/command.h"

extern const struct command ci_commands[];
