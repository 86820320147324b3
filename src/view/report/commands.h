#pragma once

#include "command/command.h"

extern const struct command report_commands[];
