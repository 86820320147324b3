/* The recorder key, which signs receipts, and the file forms of public keys. */
#pragma once

#include "base/crypto.h"
#include "formats/json.h"

/* In the state folder; PKCS#8 PEM, with the public half beside it as ".pub" and ".pub.json". */
#define RECORDER_KEY_STEM "keys/telos-ed25519"

/* Loads the recorder key, and makes it at first use. */
MUST_USE bool recorder_key(struct arena *arena, struct keypair *keypair, struct err *err);
/* Its public half. ERR_NOT_FOUND if there is none yet. */
MUST_USE bool recorder_public_key(struct arena *arena, struct public_key *key, struct err *err);

/* Reads SPKI PEM, a telos.key/v1 object, hex, base64 or base64url. A weak key is refused. */
MUST_USE bool public_key_parse(struct arena *arena, struct str text, struct public_key *key, struct err *err);
MUST_USE bool public_key_read(struct arena *arena, const char *path, struct public_key *key, struct err *err);
bool public_key_from_bytes(struct str bytes, struct public_key *key);

/* The SHA-256 of the raw key. */
const char *public_key_id(struct arena *arena, const struct public_key *key);
const char *public_key_base64url(struct arena *arena, const struct public_key *key);
const char *public_key_pem(struct arena *arena, const struct public_key *key);
/* A telos.key/v1 object, made now. */
struct json *public_key_json(struct arena *arena, const struct public_key *key);
