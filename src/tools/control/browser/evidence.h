/* `telos browser-evidence`: a page as it was seen, tied to the signed receipt of that look. */
#pragma once

#include "proof/lane.h"

#define BROWSER_PACKET_SCHEMA "telos.browser-proof-packet/v1"

extern const struct lane browser_lanes[];

bool browser_evidence_run(struct call *call, struct err *err);
