/* The servers of libexec/telos/telos-serve. Each ends only in an error or a signal. */
#pragma once

#include "base/call.h"

bool mcp_http_run(struct call *call, struct err *err);
bool ui_run(struct call *call, struct err *err);
