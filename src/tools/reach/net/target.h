/* Where a request goes. The handle that is checked here is the one that libcurl fetches. */
#pragma once

#include "base/err.h"
#include "base/str.h"

#define URL_MAX_BYTES (16 * KIB)

struct target {
    const char *url; /* normal: lower-case host; no default port, user, password or fragment */
    const char *scheme, *host, *port;
    const char *origin; /* "https://example.test", with any port that is not the default */
    const char *path;   /* with the query */
    const char *user, *password;
};

struct Curl_URL;

/* Takes only http and https; any other scheme is ERR_DENIED. The caller frees *handle, if it wants one. */
MUST_USE bool target_parse(struct arena *arena, const char *url, struct target *target,
                           struct Curl_URL **handle, struct err *err);

/* url without a user, a password or the values of parameters that carry credentials. */
const char *url_redact(struct arena *arena, const char *url);
