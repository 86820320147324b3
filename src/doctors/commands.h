#pragma once

#include "base/command.h"

extern const struct command doctor_commands[];
