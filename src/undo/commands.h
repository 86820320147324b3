#pragma once

#include "base/command.h"

extern const struct command undo_commands[];
