/*
 * An HTTP server on loopback, in one thread, and the one user of libmicrohttpd. It refuses a foreign Host or
 * Origin before the handler sees the request. A handler may answer at once, or between later waits.
 */
#pragma once

#include <poll.h>

#include "formats/json.h"

/* Each may need a socket and a pipe, and select takes 1,024 descriptors. */
#define HTTPD_MAX_CONNECTIONS 400

/* A request and its response. It is the handler's until httpd_reply or httpd_end. */
struct exchange {
    struct arena arena;
    const char *method, *path;
    struct buf body;
    bool client_gone; /* what is written now is dropped */
    bool streaming;

    struct exchange *next;
    struct MHD_Connection *link; /* NULL once the library is done with it */
    unsigned status;
    struct json *headers;
    struct buf output;
    size_t sent;
    bool handled, ended, suspended, resumed, unwatched;
};

struct httpd {
    void (*handle)(void *context, struct exchange *exchange);
    void *context;
    const char *token;      /* NULL: none is asked for */
    const char *token_path; /* the paths that need it start so */
    size_t max_body_bytes;

    int port;
    struct MHD_Daemon *daemon;
    struct exchange *exchanges;
};

struct poll_set {
    VEC_FIELDS(struct pollfd);
};

/* Port 0 takes any free one. */
MUST_USE bool httpd_start(struct httpd *httpd, int port, struct err *err);
/* Polls the server's descriptors, added after the caller's own. A timeout of -1 is none. */
void httpd_wait(struct httpd *httpd, struct arena *arena, struct poll_set *fds, int timeout_ms);
/* Reads requests, calls the handler and writes responses, without waiting. */
void httpd_run(struct httpd *httpd);

const char *httpd_header(const struct exchange *exchange, const char *name);
void httpd_set_header(struct exchange *exchange, const char *name, const char *value);
void httpd_reply(struct exchange *exchange, unsigned status, const char *type, struct str body);
void httpd_refuse(struct exchange *exchange, unsigned status, const char *reason);

/* Sends a line as a server-sent event. The first call opens the stream, and an empty line does only that. */
void httpd_send_event(struct exchange *exchange, struct str line);
void httpd_end(struct exchange *exchange);
