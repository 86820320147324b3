#pragma once

#include "base/command.h"

extern const struct command report_commands[];
