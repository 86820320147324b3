/* Bodies: what a receipt names by digest. Each session has its own, so that it can be forgotten alone. */
#pragma once

#include "base/sha256.h"
#include "formats/json.h"

#define BODY_MAX_BYTES (128 * MIB)

/* Each redacts what it is given, and stores that. body_check.c lists the members that may name it. */
MUST_USE bool body_put_json(struct arena *arena, const char *session, const struct json *value, bool durable,
                            struct digest *digest, struct err *err);
MUST_USE bool body_put_text(struct arena *arena, const char *session, struct str text, bool durable,
                            struct digest *digest, struct err *err);

/* ERR_NOT_FOUND once forgotten, and ERR_INPUT if the bytes no longer have this digest. */
MUST_USE bool body_get(struct arena *arena, const char *session, const char *digest, struct str *out,
                       struct err *err);
/* The same from a session's body_folder, for a digest that is known to be well formed. */
MUST_USE bool body_read(struct arena *arena, const char *folder, const char *digest, struct str *out,
                        struct err *err);
/* The body of a receipt, with the same errors. */
MUST_USE bool receipt_body(struct arena *arena, const struct json *receipt, struct json **body,
                           struct err *err);

/* The absolute folder of a session's bodies, each in a file named by its digest. */
const char *body_folder(struct arena *arena, const char *session);
