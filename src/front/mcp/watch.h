/* A client's subscriptions to resources, in the old way and through subscriptions/listen. */
#pragma once

#include "front/mcp/offers.h"

#define MCP_MAX_WATCHES 256

/* A zeroed one is empty. */
struct watches {
    struct watch *first;
    size_t count;
    int64_t due_ms; /* of the next look, by the steady clock */
};

struct json *watches_subscribe(struct watches *watches, const struct mcp_request *request);
struct json *watches_unsubscribe(struct watches *watches, const struct mcp_request *request);
/* NULL once acknowledged: the request stays open until it is cancelled. */
struct json *watches_listen(struct watches *watches, const struct mcp_request *request);

/* Ends the subscriptions/listen request with this id. */
void watches_cancel(struct watches *watches, const struct json *id);
/* Tells of each resource that has changed, if a look is due. */
void watches_check(struct watches *watches, const struct mcp_server *server, struct mcp_sink sink);
void watches_release(struct watches *watches);
