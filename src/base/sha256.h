/* SHA-256, as lowercase hex. */
#pragma once

#include <stdalign.h>

#include "base/err.h"
#include "base/str.h"

#define DIGEST_HEX_LEN 64

struct digest {
    char hex[DIGEST_HEX_LEN + 1];
};

struct sha256 {
    alignas(uint64_t) unsigned char state[128];
};

void sha256_start(struct sha256 *hash);
void sha256_add(struct sha256 *hash, struct str bytes);
struct digest sha256_finish(struct sha256 *hash);

struct digest sha256_of(struct str bytes);
const char *sha256_hex(struct arena *arena, struct str bytes);
/* Streams the file, so any size will do. */
MUST_USE bool sha256_file(const char *path, struct digest *out, struct err *err);

bool is_digest(struct str text);

/* The two names of a file's content, computed in one reading: its SHA-256, and git's id for it as a blob. */
#define DIGEST_BYTES 32
#define BLOB_ID_BYTES 20

struct content_hash {
    struct sha256 whole, blob;
};

void content_hash_start(struct content_hash *hash, int64_t size);
void content_hash_add(struct content_hash *hash, struct str bytes);
void content_hash_finish(struct content_hash *hash, unsigned char digest[DIGEST_BYTES],
                         unsigned char blob_id[BLOB_ID_BYTES]);
