#pragma once

#include "command/command.h"

extern const struct command ledger_commands[];
