#pragma once

#include "command/command.h"

extern const struct command undo_commands[];
