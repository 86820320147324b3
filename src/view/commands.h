#pragma once

#include "base/command.h"

extern const struct command view_commands[];
