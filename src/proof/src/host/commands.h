#pragma once

#include "base/command.h"

extern const struct command setup_commands[];
