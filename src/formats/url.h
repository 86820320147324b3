/* References between addresses, by RFC 3986. Nothing here judges whether an address is safe to fetch. */
#pragma once

#include "base/str.h"

/* Without their delimiters. An absent part has a NULL `ptr`. */
struct url {
    struct str scheme, authority, path, query, fragment;
};

struct url url_split(struct str text);
char *url_join(struct arena *arena, const struct url *url);

/*
 * What `reference` means in a document at `base`, which may be NULL. As in a browser, white space around
 * it and line breaks in it are dropped, and spaces and bytes past ASCII after the host are escaped.
 */
char *url_resolve(struct arena *arena, const char *base, struct str reference);

bool url_is_http(const char *url);
