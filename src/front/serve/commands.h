#pragma once

#include "command/command.h"

#define SERVE_WORKER "serve"
#define PORT_PARAM { "port", "The port on 127.0.0.1; by default any free one.", PARAM_INT, .max = 65535 }

extern const struct command serve_commands[];
