#pragma once

#include "base/command.h"

extern const struct command ledger_commands[];
