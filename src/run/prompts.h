/* What Telos tells a model about runs: the files of plugins/, and the MCP prompt made from them. */
#pragma once

#include "base/system/embedded.h"
#include "command/offer.h"

extern const struct embedded_file plugin_files[];
extern const struct prompt run_prompts[];
