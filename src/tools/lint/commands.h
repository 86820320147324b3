#pragma once

#include "command/command.h"

extern const struct command doctor_commands[];
