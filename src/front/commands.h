#pragma once

#include "base/command.h"

extern const struct command front_commands[];
