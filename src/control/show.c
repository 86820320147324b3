#include <inttypes.h>

#include "control/commands.h"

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
        if (!among(member->key.ptr, "text next_offset total_bytes"))
            screen_field(screen, member->key.ptr, "%s",
                         text ? text : json_dump(screen->text.arena, member->value, JSON_COMPACT).ptr);
    }
    screen_block(screen, 0, json_get_str(output, "text"));
    if (json_get(output, "next_offset"))
        screen_line(screen, STYLE_DIM, "Cut, of %" PRId64 " bytes. Read on with offset %" PRId64 ".",
                    json_get_int(output, "total_bytes", 0), json_get_int(output, "next_offset", 0));
}
