/* A packet's signature. It stands in `verifier`, which the hash leaves out in every reader of the format. */
#pragma once

#include "proof/proof.h"

/* The block for `verifier.signature`, made with the recorder key. `origin` is observed, fixture or demo. */
MUST_USE bool signature_make(struct arena *arena, const char *packet_hash, const char *origin,
                             struct json **block, struct err *err);
/* Checks the block, if there is one, against the key that it states. Sets the report's `signer`. */
void signature_check(struct proof *proof);
/* Then holds that signer against proof->trust. */
void signature_check_trust(struct proof *proof);
/* Likewise the `sign_off` that the lane reported, if any. */
void signature_check_owner(struct proof *proof);
