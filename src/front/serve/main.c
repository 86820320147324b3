#include "command/worker.h"
#include "front/serve/handlers.h"

/* `mcp` comes here only with --http, so its row in the table names no worker. */
static const struct command servers[] = {
    { .name = "mcp", .schema = "telos.mcp-http/v1", .run = mcp_http_run },
    { .name = "ui", .schema = "telos.ui/v1", .run = ui_run },
    { 0 },
};

int main(void)
{
    return worker_main(servers);
}
