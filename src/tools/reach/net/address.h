/* The address guard: which addresses belong to the public internet. */
#pragma once

#include <sys/socket.h>

#include "base/str.h"

/* NULL for a public address, and otherwise its kind, such as "loopback", "private" or "link-local". */
const char *address_kind(const struct sockaddr *address);
/* The same for IPv4 or IPv6 text. Anything else is "unknown". */
const char *address_text_kind(const char *text);

/* Whether a pattern (HOST or HOST:PORT, with * as a wildcard) names this lower-case host and port. */
bool host_named(struct arena *arena, const char *const *patterns, const char *host, const char *port);
