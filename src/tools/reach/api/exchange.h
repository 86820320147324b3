/* One operation of a channel, from its request to its result. */
#pragma once

#include "tools/reach/api/channels.h"
#include "tools/reach/net/http.h"

struct exchange {
    struct call *call;
    struct http *http;
    const struct channel *channel;
    const struct operation *operation;
    const char *query, *page;
    int64_t limit, position; /* `position` is `page` as a number */

    struct strings headers, credentials;
    struct strings secrets; /* kept out of replies */
    struct json *fetches;

    struct http_response response;
    struct json *reply;
};

/* Adds the channel's credentials, which for Reddit takes a request of its own. */
MUST_USE bool exchange_sign_in(struct exchange *exchange, struct err *err);
/* Asks for `path` under a base address, within the service's rate limits. Sets `reply`; its errors fail. */
MUST_USE bool exchange_ask(struct exchange *exchange, const char *base_name, const char *path,
                           struct str post, struct err *err);
/* Puts the reply into the call's result. */
MUST_USE bool exchange_answer(struct exchange *exchange, struct err *err);
