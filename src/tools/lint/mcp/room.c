/* room: the owner's servers, as they answer. */
#include "secrets/redact.h"
#include "tools/lint/mcp/client.h"

static void add_server(struct report *report, struct server *server, struct json *item)
{
    bool answered = server_examine(report, server);
    json_set_cstr(item, "name", server->name);
    json_set_bool(item, "answers", answered);
    if (!report->call->from_agent)
        json_set(item, "entry", redact_json(item->arena, server->entry));
    if (!answered)
        return;
    json_set(item, "version", json_path(server->greeting, "serverInfo.version"));
    json_set_cstr(item, "revision", server->revision);
    json_set_int(item, "duration_ms", server->duration_ms);
    struct json *tools = json_set_array(item, "tools");
    JSON_EACH (tool, server->tools)
        json_push(tools, arg_flag(report->call, "tools") ? tool : json_get(tool, "name"));
}

bool room_run(struct call *call, struct err *err)
{
    struct report report = report_start(call);
    struct servers servers = { 0 };
    if (!servers_named(call, &servers, err))
        return false;
    struct json *items = json_set_array(call->result, "servers");
    VEC_EACH (server, &servers)
        add_server(&report, server, json_push_object(items));
    return report_finish(&report, "server");
}
