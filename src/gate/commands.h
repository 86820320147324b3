#pragma once

#include "base/command.h"

extern const struct command gate_commands[];
