/* Facts of MCP that the server and the client share. */
#pragma once

#include "base/attr.h"

#define MCP_MAX_MESSAGE_BYTES (16 * MIB)
#define MCP_META "io.modelcontextprotocol/"

enum revision { MCP_2024_11_05, MCP_2025_03_26, MCP_2025_06_18, MCP_2025_11_25, MCP_2026_07_28 };
extern const char *const revision_names[]; /* ends with NULL */
