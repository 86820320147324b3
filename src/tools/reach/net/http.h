/*
 * The one HTTP client. It speaks only http and https, obeys policy's `url` rules, refuses addresses that
 * are not public (after name resolution, on every redirect), keeps credentials within their origin,
 * honours proxy settings, and writes a receipt for each request. It needs libcurl, so only a worker
 * can use it: telos_worker(AREA CURL::libcurl).
 *
 *     AUTO(http_close) struct http *http = NULL;
 *     struct http_response response;
 *     if (!http_open(call, "model.fetch", &http, err) ||
 *         !http_fetch(http, arena, &(struct http_request){ url }, &response, err) ||
 *         !http_expect_success(&response, err))
 *         return false;
 */
#pragma once

#include "base/sha256.h"
#include "base/system/clock.h"
#include "command/call.h"
#include "policy/policy.h"
#include "tools/reach/net/target.h"

#define HTTP_DEFAULT_MAX_BYTES (20 * MIB)
#define HTTP_DEFAULT_TIMEOUT_MS (20 * SECOND_MS)
#define HTTP_STALL_SECONDS 30
#define HTTP_MAX_REDIRECTS 5
#define HTTP_MAX_HEADER_BYTES (256 * KIB)

struct http_request {
    const char *url;
    const char *const *headers;     /* "Name: value" */
    const char *const *credentials; /* headers that only the origin of `url` may see */
    struct str post;                /* if `ptr` is set, the body of a POST; only for that origin too */

    size_t max_bytes;   /* of the body after decompression; 0: policy's, or the default */
    int64_t timeout_ms; /* for the whole, redirects included; 0: likewise */
    bool cut_at_max;    /* keep the first max_bytes of a longer body instead of failing */
    bool no_redirects;  /* return a redirect as the response, with its `location` */
    /* The owner's own setting gave `url`, so its origin (and no other) may have a private address. */
    bool owner_named;
    /* A redirect leads to a signed address: receipts and errors get only its origin. */
    bool secret_redirects;

    /* If set, takes the body of a 2xx response as it comes. Any other response is still kept in `body`. */
    bool (*on_body)(void *context, struct str bytes, struct err *err);
    void *context;
    const char *progress; /* if set, bytes are reported as the call's progress with this message */
};

struct http_response {
    const char *url; /* after redirects */
    int status;
    struct json *headers; /* by lower-case name; repeated ones are joined with commas */
    const char *location; /* of a redirect, absolute */
    struct str body;      /* NUL-terminated */
    size_t bytes;         /* of the body, streamed or not */
    struct digest sha256; /* likewise */
    /* For each request made: {url, at, status, bytes, bytes_sha256, receipt_id}, or with `error`. */
    struct json *fetches;
};

struct http;

/* Receipts have this verb and go to the call's session. The call's `allow_private`, if any, is obeyed. */
MUST_USE bool http_open(struct call *call, const char *verb, struct http **http, struct err *err);
void http_close(struct http **http);
const struct policy *http_policy(const struct http *http);

/*
 * Any status is a success here. A refusal is ERR_DENIED or ERR_HELD, a limit ERR_TOO_LARGE or ERR_TIMEOUT,
 * and a network fault ERR_IO. `response->fetches` is set even then.
 */
MUST_USE bool http_fetch(struct http *http, struct arena *arena, const struct http_request *request,
                         struct http_response *response, struct err *err);
/* Fails unless the status is 2xx. 404 and 410 are ERR_NOT_FOUND. */
MUST_USE bool http_expect_success(const struct http_response *response, struct err *err);
/* How long Retry-After asks us to wait, or -1. */
int64_t http_retry_after_ms(const struct http_response *response);
/* A date in a header, or -1. */
int64_t http_date_ms(const char *text);

/* For a cache, which must not serve what a request would be refused. */
MUST_USE bool http_policy_admits(const struct http *http, struct arena *arena, const char *url,
                                 struct err *err);
bool http_allows_private(const struct http *http, struct arena *arena, const struct target *target);

/* Several requests at once. The caller fills the first three members and keeps it until it has ended. */
struct http_job {
    struct arena *arena;
    struct http_request request;
    void *owner;

    struct http_response response;
    struct err err; /* its code is ERR_NONE after a success */
};

void http_start(struct http *http, struct http_job *job);
/* The next job to end, or NULL if none does within wait_ms. */
struct http_job *http_next(struct http *http, int64_t wait_ms);
