#pragma once

#include "base/command.h"

extern const struct command reach_commands[];
