#include "front/serve/mcp_headers.h"

#include "base/text/encoding.h"

static const char *stated_revision(const struct json *message)
{
    return json_get_cstr(json_path(message, "params._meta"), MCP_META "protocolVersion");
}

bool mcp_is_stateless(const struct exchange *exchange, const struct json *message)
{
    return stated_revision(message) ||
           list_index(revision_names, httpd_header(exchange, "MCP-Protocol-Version")) >= MCP_2026_07_28;
}

static bool mirrors(struct exchange *exchange, const char *header, const char *value)
{
    struct str given = str_trim(str_of(httpd_header(exchange, header))), encoded = given;
    if (str_skip(&encoded, STR("=?base64?")) && str_ends(encoded, STR("?=")) &&
        !base64_decode(&exchange->arena, str_slice(encoded, 0, encoded.len - 2), BASE64, &given))
        return false;
    return !value || str_eq(given, str_of(value));
}

const char *mcp_header_fault(struct exchange *exchange, const struct json *message)
{
    const char *method = json_get_cstr(message, "method");
    const struct json *params = json_get(message, "params");
    const char *name = among(method, "tools/call prompts/get") ? json_get_cstr(params, "name")
                       : equal(method, "resources/read")       ? json_get_cstr(params, "uri")
                                                               : NULL;
    if (!json_get(message, "id"))
        return NULL;
    if (!mirrors(exchange, "MCP-Protocol-Version", stated_revision(message)))
        return "the header MCP-Protocol-Version must repeat the version in params._meta";
    if (!mirrors(exchange, "Mcp-Method", method))
        return "the header Mcp-Method must repeat the method";
    return mirrors(exchange, "Mcp-Name", name) ? NULL : "the header Mcp-Name must repeat the name or URI";
}

unsigned mcp_http_status(struct arena *arena, struct str response, bool stateless)
{
    struct json *parsed = NULL;
    if (!str_contains(response, STR("\"error\":{\"code\"")) || !json_parse(arena, response, &parsed, NULL))
        return 200;
    int64_t code = json_int(json_path(parsed, "error.code"), 0);
    if (code == RPC_PARSE || code == RPC_INVALID_REQUEST || code == RPC_UNKNOWN_REVISION)
        return 400;
    return !stateless ? 200 : code == RPC_NO_METHOD ? 404 : code == RPC_INVALID_PARAMS ? 400 : 200;
}
