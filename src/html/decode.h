/* From bytes to UTF-8, by the encoding that they declare. This uses iconv, so it belongs in a worker. */
#pragma once

#include "base/str.h"

/* The charset parameter of a Content-Type, or an empty slice. */
struct str charset_of(struct str content_type);

/*
 * A byte-order mark decides, then `label`, read as browsers read it. Without either, or with an unknown
 * label, the bytes are taken as UTF-8. A sequence that the encoding lacks becomes U+FFFD.
 */
struct str text_decode(struct arena *arena, struct str bytes, struct str label);

/* The same for a page: `content_type`, which may be NULL, decides before a <meta> element does. */
struct str html_decode(struct arena *arena, struct str bytes, const char *content_type);
