/* The owner's other servers, for commands that add them to what they say of Telos. */
#pragma once

#include "command/call.h"

/* Runs `room`, and puts its `servers`, with their whole tools, in the call's result. */
MUST_USE bool listed_servers_add(struct call *call, struct err *err);
void listed_servers_show(const struct json *servers, struct screen *screen);
/* A client's settings, which are JSON or Codex's TOML, with an entry for each server that answers. */
const char *settings_with_servers(struct arena *arena, const char *settings, const struct json *servers);
