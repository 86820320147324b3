/* What Streamable HTTP asks of a message's headers, and of the status of its response. */
#pragma once

#include "front/mcp/protocol.h"
#include "front/serve/httpd.h"

/* Whether the message is of 2026-07-28 or later, and so belongs to no session. */
bool mcp_is_stateless(const struct exchange *exchange, const struct json *message);
/* NULL, or why the headers of such a request do not mirror it. */
const char *mcp_header_fault(struct exchange *exchange, const struct json *message);
unsigned mcp_http_status(struct arena *arena, struct str response, bool stateless);
