#pragma once

#include "command/command.h"

extern const struct command view_commands[];
