/*
 * One client: its revision, its calls in flight and its subscriptions. A transport feeds it messages,
 * polls the descriptors that it names and calls connection_step. Answers leave through the sink.
 */
#pragma once

#include <poll.h>

#include "front/mcp/watch.h"

#define MCP_MAX_RUNNING 16
#define MCP_MAX_PENDING 256
#define MCP_MAX_PENDING_BYTES (4 * MCP_MAX_MESSAGE_BYTES)

struct connection {
    const struct mcp_server *server;
    struct mcp_sink sink;
    enum revision revision;
    struct task *tasks; /* oldest first */
    struct watches watches;
};

struct connection connection_open(const struct mcp_server *server, struct mcp_sink sink);
/* Stops whatever still runs. */
void connection_close(struct connection *connection);

/* A message or a batch. A text longer than MCP_MAX_MESSAGE_BYTES is for connection_refuse_size. */
void connection_receive(struct connection *connection, struct str text);
void connection_refuse_size(struct connection *connection);

/* Fills at most MCP_MAX_RUNNING entries. *timeout_ms is how long poll may wait, or -1. */
size_t connection_poll_set(const struct connection *connection, struct pollfd *fds, int *timeout_ms);
/* Takes those entries as poll left them. No message may be received in between. */
void connection_step(struct connection *connection, const struct pollfd *fds, size_t count);
