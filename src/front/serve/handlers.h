/* The servers of libexec/telos/telos-serve. Each ends only in an error or a signal. */
#pragma once

#include "front/mcp/protocol.h"

/* Listens as the call's `port` and `no_token` ask, and gives its address as a partial result. */
bool mcp_serve_http(struct call *call, const struct mcp_server *server, struct err *err);

bool mcp_http_run(struct call *call, struct err *err);
bool ui_run(struct call *call, struct err *err);
