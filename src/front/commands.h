#pragma once

#include "command/command.h"

extern const struct command front_commands[];
