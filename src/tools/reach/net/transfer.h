/* What the files of the HTTP client share. */
#pragma once

#include <curl/curl.h>
#include <netdb.h>

#include "tools/reach/net/http.h"
#include "tools/reach/net/target.h"

struct http {
    struct call *call;
    const char *verb, *user_agent;
    struct policy policy;
    struct strings private_hosts;
    bool allow_private;
    int64_t max_bytes, timeout_ms;
    CURLM *multi;
    VEC(struct transfer *) transfers;
};

/* A job in progress, and its present hop. */
struct transfer {
    struct http *http;
    struct http_job *job;
    struct target first;
    int redirects;
    bool left_origin, posting, ended;
    int64_t deadline_ms;

    struct target target;
    CURLU *url;
    CURL *easy;
    struct curl_slist *headers;
    bool private_allowed;
    struct addrinfo *proxy;
    const char *refused_kind; /* of the last address that the guard turned down */
    bool socket_opened, cut;
    struct buf body;
    struct sha256 hash;
    size_t header_bytes;
    char curl_error[CURL_ERROR_SIZE];
};

/* Applies policy to the hop, and sets the guard on the sockets that it will open. */
MUST_USE bool guard_hop(struct transfer *transfer, struct err *err);
MUST_USE bool guard_refuse(const struct transfer *transfer, struct err *err);
/* Writes the hop's receipt and adds it to the response's `fetches`. */
MUST_USE bool record_hop(struct transfer *transfer, const char *url, struct err *err);
