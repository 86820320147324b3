#include "tools/lint/mcp/listed.h"

#include <inttypes.h>

#include "base/text/text.h"
#include "dispatch/dispatch.h"
#include "formats/toml.h"

bool listed_servers_add(struct call *call, struct err *err)
{
    struct call room = *call;
    room.command = command_find(call->table, "room");
    room.args = json_new_object(call->arena);
    json_set_bool(room.args, "tools", true);
    if (!dispatch(&room, err))
        return false;
    json_set(call->result, "servers", json_get(room.result, "servers"));
    return true;
}

void listed_servers_show(const struct json *servers, struct screen *screen)
{
    JSON_EACH (server, servers) {
        screen_add(screen, STYLE_BOLD, "%s", json_get_or(server, "name", ""));
        if (!json_get_true(server, "answers")) {
            screen_line(screen, STYLE_BAD, "  does not answer");
            continue;
        }
        screen_line(screen, STYLE_PLAIN, "  %s, MCP %s, %s, %" PRId64 " ms",
                    json_get_or(server, "version", "no version"), json_get_or(server, "revision", "?"),
                    text_count(screen->text.arena, (int64_t)json_count(json_get(server, "tools")), "tool"),
                    json_get_int(server, "duration_ms", 0));
        JSON_EACH (tool, json_get(server, "tools"))
            if (json_get_cstr(tool, "name"))
                screen_line(screen, STYLE_PLAIN, "  %s  %s", json_get_cstr(tool, "name"),
                            text_shorten(screen->text.arena, json_get_str(tool, "description"), 80));
    }
}

static void add_toml_value(struct buf *out, const struct json *value)
{
    if (!json_is(value, JSON_ARRAY) && !json_is(value, JSON_OBJECT)) {
        buf_puts(out,
                 toml_quote(out->arena, json_cstr(value) ? json_cstr(value)
                                                         : json_dump(out->arena, value, JSON_COMPACT).ptr));
        return;
    }
    buf_putc(out, value->type == JSON_ARRAY ? '[' : '{');
    VEC_EACH (member, value) {
        buf_puts(out, member == value->items ? "" : ", ");
        if (value->type == JSON_OBJECT)
            buf_printf(out, "%s = ", toml_quote(out->arena, member->key.ptr));
        add_toml_value(out, member->value);
    }
    buf_putc(out, value->type == JSON_ARRAY ? ']' : '}');
}

static void add_toml_table(struct buf *out, const char *server, const struct json *entry)
{
    buf_printf(out, "\n[mcp_servers.%s]\n", toml_quote(out->arena, server));
    LIST_EACH (name, LIST("command", "args", "env", "cwd", "url", "headers")) {
        if (!json_get(entry, name))
            continue;
        buf_printf(out, "%s = ", equal(name, "headers") ? "http_headers" : name);
        add_toml_value(out, json_get(entry, name));
        buf_putc(out, '\n');
    }
}

const char *settings_with_servers(struct arena *arena, const char *settings, const struct json *servers)
{
    struct json *parsed = NULL;
    struct buf toml = { arena };
    if (!json_count(servers) ||
        (!json_parse(arena, str_of(settings), &parsed, NULL) && !strstr(settings, "[mcp_servers.")))
        return settings;
    buf_puts(&toml, settings);
    JSON_EACH (server, servers) {
        const char *name = json_get_cstr(server, "name");
        if (!json_get_true(server, "answers") || equal(name, "telos"))
            continue;
        if (parsed)
            json_set(json_at(parsed, 0), name, json_get(server, "entry"));
        else
            add_toml_table(&toml, name, json_get(server, "entry"));
    }
    return parsed ? format(arena, "%s\n", json_dump(arena, parsed, JSON_PRETTY).ptr) : buf_cstr(&toml);
}
