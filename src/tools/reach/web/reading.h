/* From a finished visit to a page. */
#pragma once

#include "tools/reach/formats/page.h"
#include "tools/reach/web/visitor.h"

/* A response that is not a success gives a page without text, whose details name the obstacle. */
MUST_USE bool visit_read(struct visit *visit, const struct call *call, const char *asked, struct page *page,
                         struct err *err);
/* Adds its url, status and the digest of its bytes. */
void visit_describe(struct visit *visit, struct json *result);

/* A bare "example.com/page" means https. */
const char *address_as_typed(struct arena *arena, const char *text);
