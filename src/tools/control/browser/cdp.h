/* The Chrome DevTools Protocol: JSON messages over a pipe, or over a WebSocket to a browser of the user's. */
#pragma once

#include "formats/json.h"

#define CDP_MAX_MESSAGE_BYTES (128 * MIB)

struct cdp {
    int in, out;
    bool websocket, gone;
    bool overflowed; /* it is gone because a message passed the limit */
    int64_t last_id;
    struct arena memory; /* of `received` */
    struct buf received;
    size_t taken, scanned;

    /* While set, it gets the reply to each command that is not awaited by its id. */
    struct json *other_replies;

    void (*on_event)(void *context, const struct json *event);
    void *context;
};

/* A command's parameters, as in FIELDS(TEXT("url", url), FLAG("flatten", true)). A NULL text is left out. */
struct field {
    const char *key;
    enum json_type type;
    const char *text;
    double number;
    const struct json *value;
};

#define FIELDS(...) ((const struct field[]){ __VA_ARGS__, { 0 } })
#define TEXT(key, value) { key, JSON_STRING, .text = (value) }
#define NUMBER(key, value) { key, JSON_REAL, .number = (double)(value) }
#define FLAG(key, value) { key, JSON_BOOL, .number = (value) }
#define VALUE(key, json) { key, JSON_OBJECT, .value = (json) }

struct json *object_of(struct arena *arena, const struct field *fields);
/* An array of that one object. */
struct json *array_of(struct arena *arena, const struct field *fields);

/* Returns the command's id. A NULL session is the browser's own. */
int64_t cdp_send(struct cdp *cdp, const char *session, const char *method, const struct field *fields);
/* Handles the events that come within the time, and stops early after any. Gives the reply to `id`, if that
 * came. */
struct json *cdp_receive(struct cdp *cdp, struct arena *arena, int64_t id, int64_t timeout_ms);
void cdp_close(struct cdp *cdp);

/* websocket.c */
MUST_USE bool websocket_connect(struct arena *arena, int port, int *fd, struct err *err);
struct str websocket_frame(struct arena *arena, struct str message);
/* Takes a whole frame off *rest, if one is there. */
bool websocket_take(struct str *rest, struct str *payload);
