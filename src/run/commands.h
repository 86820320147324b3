#pragma once

#include "base/command.h"

extern const struct command run_commands[];
