/* Finding where a session's chain ends, whatever a crash or an editor left there. */
#pragma once

#include "ledger/ledger.h"

struct repair {
    const char *set_aside; /* the file in receipts/side that took a torn append */
    bool broken;           /* the file does not end where this machine last signed */
};

/*
 * Sets the locked session's head and size from the end of its file and `kept`, the signature line
 * stored apart. Only a head that our key signed is continued, so an append never vouches for
 * another's lines, and a cut stays visible as a gap.
 */
MUST_USE bool tail_recover(struct session *session, struct str kept, struct repair *repair, struct err *err);
