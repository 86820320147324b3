#pragma once

#include "base/command.h"

extern const struct command owner_commands[];
