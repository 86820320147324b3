/* The one user of libsodium: randomness, Ed25519, and sealing under a passphrase. */
#pragma once

#include "base/err.h"
#include "base/str.h"

#define SEED_BYTES 32
#define SIGNATURE_BYTES 64

struct public_key {
    unsigned char bytes[32];
};

/* Declare with AUTO(keypair_wipe). */
struct keypair {
    struct public_key public_key;
    unsigned char secret[64];
};

void random_bytes(void *out, size_t count);
/* `prefix` and then `count` random bytes as hex. */
char *random_id(struct arena *arena, const char *prefix, size_t count);

void wipe(void *bytes, size_t count);
/* Takes the same time wherever the two differ. */
bool secrets_equal(struct str a, struct str b);

void keypair_from_seed(struct keypair *keypair, const unsigned char seed[SEED_BYTES]);
void keypair_wipe(struct keypair *keypair);

/* Pure Ed25519: the same key and message always give the same SIGNATURE_BYTES. */
struct str keypair_sign(struct arena *arena, const struct keypair *keypair, struct str message);
bool signature_valid(const struct public_key *key, struct str message, struct str signature);

/* Of small order, or not in canonical form: such a key proves nothing. */
bool public_key_weak(const struct public_key *key);

/* A secret box whose key is derived with Argon2id. */
struct sealed {
    struct str salt, nonce, box;
    int64_t passes, memory_bytes;
};

MUST_USE bool passphrase_seal(struct arena *arena, struct str passphrase, struct str secret,
                              struct sealed *out, struct err *err);
/* A wrong passphrase is ERR_DENIED. */
MUST_USE bool passphrase_open(struct str passphrase, const struct sealed *sealed, unsigned char *secret,
                              size_t secret_len, struct err *err);
