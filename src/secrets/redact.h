/* The one redactor: finds secrets in text by their form or by the name that they are given. */
#pragma once

#include "formats/json.h"

#define REDACTED "[REDACTED]"

/* The first secret in text at or after *offset, which then moves past it. */
bool secret_find(struct str text, size_t *offset, struct str *secret);

/* text with REDACTED for each secret; text itself if it has none. Line numbers do not move. */
struct str redact(struct arena *arena, struct str text);

/* The same for every string and key in value, and for members with a secret's name. Unchanged parts are
 * shared. */
struct json *redact_json(struct arena *arena, const struct json *value);

/* Whether a variable, flag or key such as DB_PASSWORD or apiKey names a secret. */
bool is_secret_name(struct str name);
