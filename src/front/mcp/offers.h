/* The prompts and resources of command/offer.h, over MCP. */
#pragma once

#include "base/sha256.h"
#include "front/mcp/protocol.h"

struct json *mcp_prompts_list(struct mcp_request *request);
struct json *mcp_prompts_get(struct mcp_request *request);
struct json *mcp_resources_list(struct mcp_request *request);
struct json *mcp_templates_list(struct mcp_request *request);
struct json *mcp_resources_read(struct mcp_request *request);

/* A digest that changes with the resource, which need not exist yet. False if no row has such a URI. */
bool mcp_resource_stamp(const struct mcp_request *request, const char *uri, struct digest *stamp);
struct json *mcp_no_resource(const struct mcp_request *request, const char *uri);
