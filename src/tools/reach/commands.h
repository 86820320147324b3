#pragma once

#include "command/command.h"

extern const struct command reach_commands[];
