#include "reach/handlers.h"
#include "reach/net/http.h"

bool reach_fetch_run(struct call *call, struct err *err)
{
    AUTO(http_close) struct http *http = NULL;
    struct http_response response;
    if (!http_open(call, "reach.fetch", &http, err) ||
        !http_fetch(http, call->arena, &(struct http_request){ arg_text(call, "url") }, &response, err) ||
        !http_expect_success(&response, err))
        return false;
    json_set_str(call->result, "text", response.body);
    json_set(call->result, "fetches", response.fetches);
    return true;
}
