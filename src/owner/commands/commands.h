#pragma once

#include "command/command.h"

extern const struct command owner_commands[];
