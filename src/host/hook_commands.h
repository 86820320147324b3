#pragma once

#include "base/command.h"

extern const struct command hook_commands[];
