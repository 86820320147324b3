#include "command/mcp.h"

const char *const revision_names[] = { "2024-11-05", "2025-03-26", "2025-06-18",
                                       "2025-11-25", "2026-07-28", NULL };
