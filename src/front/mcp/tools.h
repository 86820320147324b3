/* Rows of the command table as MCP tools. */
#pragma once

#include "front/mcp/protocol.h"

bool command_is_tool(const struct command *command);
/* The JSON Schema of a row's arguments, with or without those that an agent cannot pass. */
struct json *command_input_schema(struct arena *arena, const struct command *command, bool for_agent);

struct json *mcp_tools_list(struct mcp_request *request);
struct json *mcp_tools_call(struct mcp_request *request);
/* The response to a call that failed: a result, so that the model reads why. */
struct json *mcp_tool_failure(const struct mcp_request *request, const struct err *err);
