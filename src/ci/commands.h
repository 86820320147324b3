#pragma once

#include "base/command.h"

extern const struct command ci_commands[];
