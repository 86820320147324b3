/* Governance receipts, versions 0.1 to 0.3. They are hashed in CPython's canonical form, not RFC 8785. */
#pragma once

#include "proof/proof.h"

#define GOVERNANCE_UNSIGNED "telos/0.1-unsigned"
#define GOVERNANCE_SIGNED "telos/0.2-ed25519"
#define GOVERNANCE_OBSERVED "telos/0.3-ed25519"
#define GOVERNANCE_COVERED "payload (canonical JSON, sort_keys, compact separators)"
#define GOVERNANCE_SIGNATURE_COVERS "integrity_hash (ASCII bytes of the sha256: string)"

/* "sha256:HEX", as in `integrity_hash` and `action_params_hash`. NULL if the value has no canonical form. */
const char *governance_hash(struct arena *arena, const struct json *value);

/* "2026-01-01T00:00:00+00:00", as the published tools spell a time. */
const char *published_time(struct arena *arena, int64_t time_ms);

struct governance_draft {
    const char *kind; /* NULL: "action_governed" */
    const char *agent_id, *engine;
    const struct json *payload; /* without the two members of the chain */
    int64_t sequence;           /* from 0 */
    const char *previous_hash;  /* the last receipt's integrity_hash; NULL at 0 */
};

/* A chained 0.2 receipt, signed with the recorder key. One that would not verify is an error. */
MUST_USE bool governance_mint(struct arena *arena, const struct governance_draft *draft,
                              struct json **receipt, struct err *err);

/* Payload against hash, and any signature against our own key, as the result of `telos_verify`. `given` is a
 * receipt or its JSON text. */
struct json *governance_match(struct arena *arena, const struct json *given);

/* Strict verification, with failure codes such as TV-HASH-004. `where` starts each path, and may be "". */
void governance_check(struct proof *proof, const struct json *receipt, const char *where);
/* The same for an array of receipts in order, with their links. `expected_head` may be NULL. */
void governance_check_chain(struct proof *proof, const struct json *receipts, const char *expected_head);
