#include "base/crypto.h"

#include <sodium.h>

#include "base/text/encoding.h"

/* RFC 9106's second recommended setting. */
#define ARGON2_PASSES 3
#define ARGON2_MEMORY_BYTES (64 * MIB)

/* Ed25519 and the system's randomness need no sodium_init, which the hook therefore never pays for. */
void random_bytes(void *out, size_t count)
{
    randombytes_buf(out, count);
}

char *random_id(struct arena *arena, const char *prefix, size_t count)
{
    char *bytes = arena_bytes(arena, count);
    random_bytes(bytes, count);
    return format(arena, "%s%s", prefix, hex_encode(arena, (struct str){ bytes, count }));
}

void wipe(void *bytes, size_t count)
{
    sodium_memzero(bytes, count);
}

bool secrets_equal(struct str a, struct str b)
{
    return a.len == b.len && sodium_memcmp(a.ptr, b.ptr, a.len) == 0;
}

void keypair_from_seed(struct keypair *keypair, const unsigned char seed[SEED_BYTES])
{
    crypto_sign_seed_keypair(keypair->public_key.bytes, keypair->secret, seed);
}

void keypair_wipe(struct keypair *keypair)
{
    wipe(keypair, sizeof *keypair);
}

struct str keypair_sign(struct arena *arena, const struct keypair *keypair, struct str message)
{
    unsigned char *signature = arena_bytes(arena, SIGNATURE_BYTES);
    crypto_sign_detached(signature, NULL, (const unsigned char *)message.ptr, message.len, keypair->secret);
    return (struct str){ (const char *)signature, SIGNATURE_BYTES };
}

bool signature_valid(const struct public_key *key, struct str message, struct str signature)
{
    return signature.len == SIGNATURE_BYTES &&
           crypto_sign_verify_detached((const unsigned char *)signature.ptr,
                                       (const unsigned char *)message.ptr, message.len, key->bytes) == 0;
}

bool public_key_weak(const struct public_key *key)
{
    return !crypto_core_ed25519_is_valid_point(key->bytes);
}

static bool derive_key(struct str passphrase, const struct sealed *sealed, unsigned char *key,
                       struct err *err)
{
    if (sodium_init() < 0 ||
        crypto_pwhash(key, crypto_secretbox_KEYBYTES, passphrase.ptr, passphrase.len,
                      (const unsigned char *)sealed->salt.ptr, (unsigned long long)sealed->passes,
                      (size_t)sealed->memory_bytes, crypto_pwhash_ALG_ARGON2ID13) != 0)
        return fail(err, ERR_UNAVAILABLE, "cannot derive a key from the passphrase: not enough memory");
    return true;
}

static struct str random_str(struct arena *arena, size_t count)
{
    char *bytes = arena_bytes(arena, count);
    random_bytes(bytes, count);
    return (struct str){ bytes, count };
}

bool passphrase_seal(struct arena *arena, struct str passphrase, struct str secret, struct sealed *out,
                     struct err *err)
{
    size_t box_len = secret.len + crypto_secretbox_MACBYTES;
    unsigned char key[crypto_secretbox_KEYBYTES], *box = arena_bytes(arena, box_len);
    *out = (struct sealed){ .salt = random_str(arena, crypto_pwhash_SALTBYTES),
                            .nonce = random_str(arena, crypto_secretbox_NONCEBYTES),
                            .box = { (const char *)box, box_len },
                            .passes = ARGON2_PASSES,
                            .memory_bytes = ARGON2_MEMORY_BYTES };
    if (!derive_key(passphrase, out, key, err))
        return false;
    crypto_secretbox_easy(box, (const unsigned char *)secret.ptr, secret.len,
                          (const unsigned char *)out->nonce.ptr, key);
    wipe(key, sizeof key);
    return true;
}

bool passphrase_open(struct str passphrase, const struct sealed *sealed, unsigned char *secret,
                     size_t secret_len, struct err *err)
{
    if (sealed->salt.len != crypto_pwhash_SALTBYTES || sealed->nonce.len != crypto_secretbox_NONCEBYTES ||
        sealed->box.len != secret_len + crypto_secretbox_MACBYTES || sealed->passes < 1 ||
        sealed->passes > 64 || sealed->memory_bytes < (int64_t)MIB ||
        sealed->memory_bytes > (int64_t)(4096 * MIB))
        return fail(err, ERR_INPUT, "the sealed key is damaged");
    unsigned char key[crypto_secretbox_KEYBYTES];
    if (!derive_key(passphrase, sealed, key, err))
        return false;
    int status = crypto_secretbox_open_easy(secret, (const unsigned char *)sealed->box.ptr, sealed->box.len,
                                            (const unsigned char *)sealed->nonce.ptr, key);
    wipe(key, sizeof key);
    return status == 0 || fail(err, ERR_DENIED, "wrong passphrase");
}
