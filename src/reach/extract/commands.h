#pragma once

#include "base/command.h"

extern const struct command extract_commands[];
