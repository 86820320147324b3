#pragma once

#include "command/command.h"

extern const struct command gate_commands[];
