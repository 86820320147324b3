/* room: the owner's servers, as they answer. */
#include "doctors/mcp/client.h"
#include "ledger/redact.h"

static bool ask_all(struct report *report, struct servers *servers, struct err *err)
{
    if (!servers_named(report->call, servers, err))
        return false;
    struct json *items = json_set_array(report->call->result, "servers");
    VEC_EACH (server, servers) {
        struct json *item = json_push_object(items);
        bool answered = server_examine(report, server);
        json_set_cstr(item, "name", server->name);
        json_set_bool(item, "answers", answered);
        if (!report->call->from_agent)
            json_set(item, "entry", redact_json(item->arena, server->entry));
        if (!answered)
            continue;
        json_set(item, "version", json_path(server->greeting, "serverInfo.version"));
        json_set_cstr(item, "revision", server->revision);
        json_set_int(item, "duration_ms", server->duration_ms);
        struct json *tools = json_set_array(item, "tools");
        JSON_EACH (tool, server->tools)
            json_push(tools, arg_flag(report->call, "tools") ? tool : json_get(tool, "name"));
    }
    return true;
}

bool room_run(struct call *call, struct err *err)
{
    struct report report = report_start(call);
    struct servers servers = { 0 };
    return ask_all(&report, &servers, err) && report_finish(&report, "server");
}
