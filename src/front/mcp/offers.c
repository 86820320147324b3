#include "front/mcp/offers.h"

#include "base/system/clock.h"
#include "base/text/encoding.h"
#include "dispatch/arguments.h"

struct json *mcp_prompts_list(struct mcp_request *request)
{
    struct json *result = json_new_object(request->arena), *prompts = json_set_array(result, "prompts");
    OFFER_EACH (prompt, request->server->prompts) {
        if (!mcp_serves(request->server, prompt->toolset))
            continue;
        struct json *entry = json_push_object(prompts);
        json_set_cstr(entry, "name", prompt->name);
        json_set_cstr(entry, "description", prompt->summary);
        struct json *arguments = json_set_array(entry, "arguments");
        PARAM_EACH (param, prompt) {
            struct json *argument = json_push_object(arguments);
            json_set_cstr(argument, "name", param->name);
            json_set_cstr(argument, "description", param->help);
            json_set_bool(argument, "required", param->required);
        }
    }
    return mcp_cacheable_result(request, result, MINUTE_MS);
}

static struct json *refuse(const struct mcp_request *request, const struct err *err)
{
    return mcp_error(request, err->code == ERR_IO ? RPC_INTERNAL : RPC_INVALID_PARAMS, "%s", err->message);
}

static struct json *write_prompt(const struct mcp_request *request, const struct prompt *prompt)
{
    struct command row = { prompt->name, .params = prompt->params };
    struct call call = mcp_call(request, &row);
    struct buf text = { request->arena };
    struct err err;
    if (!arguments_check(&call, &err) || !prompt->write(&call, &text, &err))
        return refuse(request, &err);
    struct json *result = json_new_object(request->arena);
    json_set_cstr(result, "description", prompt->summary);
    struct json *message = json_push_object(json_set_array(result, "messages"));
    json_set_cstr(message, "role", "user");
    struct json *content = json_set_object(message, "content");
    json_set_cstr(content, "type", "text");
    json_set_str(content, "text", buf_str(&text));
    return mcp_result(request, result);
}

struct json *mcp_prompts_get(struct mcp_request *request)
{
    const char *name = json_get_or(request->params, "name", "");
    OFFER_EACH (prompt, request->server->prompts)
        if (equal(prompt->name, name) && mcp_serves(request->server, prompt->toolset))
            return write_prompt(request, prompt);
    return mcp_error(request, RPC_INVALID_PARAMS, "there is no prompt '%.200s'", name);
}

/* A template's text before and after its variable. False for a plain URI. */
static bool split_template(const struct resource *resource, struct str *before, struct str *after)
{
    const char *close = strchr(resource->uri, '}');
    *before = (struct str){ resource->uri, strcspn(resource->uri, "{") };
    *after = str_of(close ? close + 1 : "");
    return close != NULL;
}

static void add_entry(struct json *list, const struct resource *resource, const char *key, const char *uri)
{
    struct json *entry = json_push_object(list);
    json_set_cstr(entry, key, uri);
    json_set_cstr(entry, "name", resource->name);
    json_set_optional(entry, "description", resource->summary);
    json_set_optional(entry, "mimeType", resource->mime_type);
}

struct json *mcp_resources_list(struct mcp_request *request)
{
    struct json *result = json_new_object(request->arena), *list = json_set_array(result, "resources");
    struct call call = mcp_call(request, NULL);
    OFFER_EACH (resource, request->server->resources) {
        struct str before, after;
        struct strings ids = { 0 };
        if (!mcp_serves(request->server, resource->toolset))
            continue;
        if (!split_template(resource, &before, &after))
            add_entry(list, resource, "uri", resource->uri);
        else if (resource->list)
            resource->list(&call, &ids);
        LIST_EACH (id, ids.items)
            add_entry(list, resource, "uri",
                      format(request->arena, "%.*s%s%.*s", STR_ARG(before),
                             percent_encode(request->arena, str_of(id)), STR_ARG(after)));
    }
    return mcp_cacheable_result(request, result, 0);
}

struct json *mcp_templates_list(struct mcp_request *request)
{
    struct json *result = json_new_object(request->arena),
                *list = json_set_array(result, "resourceTemplates");
    OFFER_EACH (resource, request->server->resources)
        if (strchr(resource->uri, '{') && mcp_serves(request->server, resource->toolset))
            add_entry(list, resource, "uriTemplate", resource->uri);
    return mcp_cacheable_result(request, result, MINUTE_MS);
}

static const struct resource *find_resource(const struct mcp_request *request, const char *uri,
                                            const char **id)
{
    OFFER_EACH (resource, request->server->resources) {
        struct str before, after, rest = str_of(uri);
        bool is_template = split_template(resource, &before, &after);
        if (!mcp_serves(request->server, resource->toolset) || !str_skip(&rest, before) ||
            !str_ends(rest, after))
            continue;
        struct str variable = str_slice(rest, 0, rest.len - after.len);
        if (is_template != (variable.len > 0) || str_contains(variable, STR("/")))
            continue;
        *id = percent_decode(request->arena, variable).ptr;
        return resource;
    }
    return NULL;
}

struct json *mcp_no_resource(const struct mcp_request *request, const char *uri)
{
    enum rpc_code code = request->revision >= MCP_2026_07_28 ? RPC_INVALID_PARAMS : RPC_NO_RESOURCE;
    struct json *response = mcp_error(request, code, "there is no resource '%.200s'", uri);
    json_set_cstr(json_set_object(json_get(response, "error"), "data"), "uri", uri);
    return response;
}

struct json *mcp_resources_read(struct mcp_request *request)
{
    const char *uri = json_get_or(request->params, "uri", ""), *id = NULL;
    const struct resource *resource = find_resource(request, uri, &id);
    struct call call = mcp_call(request, NULL);
    struct buf text = { request->arena };
    struct err err = { ERR_NOT_FOUND };
    if (!resource || !resource->read(&call, id, &text, &err))
        return err.code == ERR_NOT_FOUND ? mcp_no_resource(request, uri) : refuse(request, &err);
    struct json *result = json_new_object(request->arena);
    struct json *content = json_push_object(json_set_array(result, "contents"));
    json_set_cstr(content, "uri", uri);
    json_set_optional(content, "mimeType", resource->mime_type);
    json_set_str(content, "text", buf_str(&text));
    return mcp_cacheable_result(request, result, 0);
}

bool mcp_resource_stamp(const struct mcp_request *request, const char *uri, struct digest *stamp)
{
    const char *id = NULL;
    const struct resource *resource = find_resource(request, uri, &id);
    if (!resource)
        return false;
    struct call call = mcp_call(request, NULL);
    struct buf text = { request->arena };
    struct err err;
    if (resource->stamp)
        buf_puts(&text, resource->stamp(&call, id));
    else if (!resource->read(&call, id, &text, &err))
        buf_puts(&text, err.message);
    *stamp = sha256_of(buf_str(&text));
    return true;
}
