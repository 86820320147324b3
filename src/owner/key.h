/* The owner key. It is sealed with a passphrase, so a process with a terminal alone cannot use it. */
#pragma once

#include "base/crypto.h"
#include "formats/json.h"

#define OWNER_KEY_FILE "keys/owner.json"

bool owner_key_exists(struct arena *arena);
MUST_USE bool owner_public_key(struct arena *arena, struct public_key *key, struct err *err);

/* Asks for a new passphrase twice. Never replaces a key. */
MUST_USE bool owner_key_create(struct arena *arena, struct keypair *keypair, struct err *err);
/* Asks for the passphrase. With no key yet, offers to make one. */
MUST_USE bool owner_unlock(struct arena *arena, struct keypair *keypair, struct err *err);

/* Standard base64 of a signature over the value's canonical form. */
const char *owner_signature(struct arena *arena, const struct keypair *keypair, const struct json *value);
bool owner_signature_valid(struct arena *arena, const struct json *value, struct str signature);

/* Adds `signature` {alg, key_id, sig} over all other members, and checks one. */
void owner_sign(const struct keypair *keypair, struct json *document);
bool owner_signed(struct arena *arena, const struct json *document);

/* Appends to the owner's ledger, durably. `fields` may be NULL. */
MUST_USE bool owner_record(struct arena *arena, const char *verb, const char *subject,
                           const struct json *fields, struct err *err);
/* Its receipts of `verb` since a time whose member `key` is `value`, newest first. */
struct json *owner_records(struct arena *arena, const char *verb, const char *key, const char *value,
                           int64_t since_ms);
