#include <inttypes.h>

#include "tools/control/commands.h"

static void show_lines(const struct json_member *member, struct screen *screen)
{
    screen_line(screen, STYLE_WARN, "%s", member->key.ptr);
    JSON_EACH (item, member->value)
        screen_block(screen, 2, json_str(item));
}

void control_show(const struct json *result, struct screen *screen)
{
    const struct json *output = json_get(result, "result");
    bool ok = json_get_true(result, "ok");
    screen_add(screen, ok ? STYLE_GOOD : STYLE_BAD, "%s", json_get_or(result, "status", ""));
    screen_line(screen, STYLE_PLAIN, " %s %s", json_get_or(result, ok ? "verb" : "reason", ""),
                json_get_or(result, "target", ""));
    if (json_get(result, "message"))
        screen_block(screen, 0, json_get_str(result, "message"));
    JSON_EACH_MEMBER (member, output) {
        const char *text = json_cstr(member->value);
        if (among(member->key.ptr, "text next_offset total_bytes"))
            continue;
        if (json_is(member->value, JSON_ARRAY) && json_cstr(json_at(member->value, 0)))
            show_lines(member, screen);
        else
            screen_field(screen, member->key.ptr, "%s",
                         text ? text : json_dump(screen->text.arena, member->value, JSON_COMPACT).ptr);
    }
    screen_block(screen, 0, json_get_str(output, "text"));
    if (json_get(output, "next_offset"))
        screen_line(screen, STYLE_DIM, "Cut, of %" PRId64 " bytes. Read on with offset %" PRId64 ".",
                    json_get_int(output, "total_bytes", 0), json_get_int(output, "next_offset", 0));
}
