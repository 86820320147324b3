/* Making packets: a handler builds the lane's members, and packet_deliver does the rest. */
#pragma once

#include "contract/project.h"
#include "proof/lane.h"

#define PACKET_MAX_BYTES (512 * MIB)
#define PACKET_FILE_MAX_BYTES (128 * MIB) /* of one file that goes into a packet */

#define PACKET_OUT_PARAM \
    { "out", "A .json file to write, or a folder for packet.json and its hashed bytes.", PARAM_OUT_PATH }

/* With the lane's schema and a new packet_id. */
struct json *packet_new(struct arena *arena, const struct lane *lane);

/* The way in for what users wrote: redacted. NULL gives null. */
void packet_set_text(struct json *object, const char *key, const char *text);
/* Redacted content as a string, which is base64 unless it is UTF-8. `about` gets its digest and encoding. */
struct json *packet_content(struct json *about, const char *digest_key, struct str bytes);
/* The same for bytes that were redacted when they were stored, and whose digest is signed. */
struct json *packet_exact_content(struct json *about, const char *digest_key, struct str bytes);
/* Checks such a string against about[digest_key]. `code` names a mismatch. */
void packet_check_content(struct proof *proof, const struct json *about, const char *where,
                          const char *digest_key, const struct json *content, const char *code);
/* Reads a file for a packet, and refuses a secret one. *name is relative to the project, or the last segment.
 */
MUST_USE bool packet_read_input(struct call *call, const char *path, const char **name, struct str *bytes,
                                struct err *err);

/* The packet's "claim" or "scope", wherever its lane keeps it; or NULL. */
const char *packet_claim(const struct json *packet, const char *name);

/* The bytes that packet_hash covers. */
struct str packet_hashed_bytes(struct arena *arena, const struct json *packet);
const char *packet_hash(struct arena *arena, const struct json *packet);

/* Hashes, signs with the recorder key, verifies, and embeds the verification, which *proof also has. */
MUST_USE bool packet_seal(struct call *call, const struct lane *lane, struct json *packet,
                          struct proof *proof, struct err *err);
/*
 * Seals and saves: at --out, else in PROOFS_FOLDER unless `name` is NULL. The call's result is the packet or,
 * with --out or for an agent, its verification and `path`. proof_show shows either.
 */
MUST_USE bool packet_deliver(struct call *call, const struct lane *lane, struct json *packet,
                             const char *name, struct err *err);
/* The file `name` in PROOFS_FOLDER, unless a link leads there. */
MUST_USE bool packet_default_path(struct call *call, const char *name, const char **path, struct err *err);
void proof_show(const struct json *result, struct screen *screen);

/* Adds the packet to an HTML page as an inert element, from which `proof verify` reads it back. */
void packet_add_to_page(struct buf *page, const struct json *packet);
/* The packet's text in such a page. False unless there is exactly one. */
bool packet_in_page(struct str page, struct str *text);
