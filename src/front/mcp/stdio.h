/* MCP over standard input and output: one message a line. */
#pragma once

#include "front/mcp/protocol.h"

/* Serves until the input ends and the calls in flight are answered, or nobody reads the output. */
void mcp_serve_stdio(struct arena *arena, const struct mcp_server *server);
