/* Making a document's links absolute. A long base and many short links must not multiply. */
#pragma once

#include "formats/url.h"

#define LINK_MAX_BASE_BYTES (32 * MIB)

/* url_resolve, until *spent, the bytes of base that one document has used, is at the limit. Then it has none.
 */
static inline char *link_resolve(struct arena *arena, const char *base, struct str reference, size_t *spent)
{
    bool uses_base = base && *spent < LINK_MAX_BASE_BYTES && !url_split(str_trim(reference)).scheme.len;
    *spent += uses_base ? strlen(base) : 0;
    return url_resolve(arena, uses_base ? base : NULL, reference);
}
