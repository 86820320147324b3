#pragma once

#include "command/command.h"

extern const struct command setup_commands[];
