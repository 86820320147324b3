/* A session as a proof packet. It shows that the record is whole, and claims nothing of the work. */
#pragma once

#include "proof/lane.h"

extern const struct lane session_lanes[];

/* Not yet sealed. */
MUST_USE bool session_packet(struct call *call, const char *wanted, struct json **packet, struct err *err);
