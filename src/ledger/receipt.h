/* The lines of a ledger: receipts, and the signature that follows each. docs/ledger.md has the format. */
#pragma once

#include "base/crypto.h"
#include "base/sha256.h"

#define RECEIPT_SCHEMA "telos.receipt/v1"
#define SIGNATURE_SCHEMA "telos.receipt-signature/v1"
#define CHECKPOINT_SCHEMA "telos.receipt-checkpoint/v1"
#define RECEIPT_HASH_VERSION 3
#define RECEIPT_MAX_BYTES (60 * KIB)
#define GENESIS_SEAL "0000000000000000000000000000000000000000000000000000000000000000"

enum tier { TIER_CATALOG, TIER_OBSERVE, TIER_REVERSIBLE, TIER_CONSEQUENTIAL, TIER_EXECUTE, TIER_HARDWARE };
extern const char *const tier_names[]; /* "T0" to "T5", then NULL */

enum status {
    STATUS_OK,
    STATUS_ERROR,
    STATUS_DRIFT,
    STATUS_NEEDS_HUMAN,
    /* From here on, nothing was executed. */
    STATUS_APPROVED,
    STATUS_REFUSED,
    STATUS_HOLD,
    STATUS_REJECTED,
    STATUS_EXPIRED,
    STATUS_DRY_RUN,
    STATUS_UNAVAILABLE,
};
extern const char *const status_names[]; /* ends with NULL */

/* What a caller says of an event. The ledger adds identity, time, links and seal. */
struct receipt {
    const char *verb;   /* "AREA.WHAT", as in "host.shell"; the area is the receipt's module */
    const char *tool;   /* NULL: "telos" */
    const char *reason; /* a short code; NULL: the status */
    const char *id;     /* from receipt_new_id, if it is needed beforehand */
    enum tier tier;
    enum status status;
    bool executed;
    const char *action_digest, *grant_id, *scope_sha256;

    /* Further members, kept for ever: ids, digests and counts. Numbers must be integers. */
    const struct json *fields;
    /* What users wrote or ran, which can be forgotten. Its `subject` is the line that `telos log` shows. */
    const struct json *body;
    /* The receipt and its body reach the disk before the append returns. */
    bool durable;
};

/* The end of a chain. */
struct head {
    int64_t seq;
    struct digest seal;
    struct digest signature_sha256; /* of the signature line; empty before the first */
};

const char *receipt_new_id(struct arena *arena);

/* The whole receipt that follows `head`, sealed. `fields` stands in for the draft's own. */
struct json *receipt_seal(struct arena *arena, const struct receipt *draft, const struct json *fields,
                          const char *session, const struct head *head);

/* Recomputes a receipt's seal. *canonical_len, if wanted, is the length of its sealed canonical form. */
struct digest receipt_digest(struct arena *arena, const struct json *receipt, size_t *canonical_len);
/* Whether every number in value is an integer that a double holds exactly. */
bool receipt_numbers_valid(const struct json *value);

/* The signature line for a head, without its newline. */
struct str signature_line(struct arena *arena, const struct keypair *keypair, const char *session,
                          int64_t seq, const char *seal);
/* Checks a signature or checkpoint line against the key that it states. */
bool signature_line_valid(struct arena *arena, const struct json *line);
/* By its start alone, for a reader that wants to pass over it unparsed. */
static inline bool is_signature_line(struct str line)
{
    return str_starts(line, STR("{\"schema\":\"" SIGNATURE_SCHEMA));
}
