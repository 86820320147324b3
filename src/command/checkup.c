#include "command/checkup.h"

struct json *checkup_report(struct call *call, const char *name, enum health health, const char *pattern, ...)
{
    static const char *const names[] = { "passed", "absent", "warning", "failed" };
    struct json *checks = json_get(call->result, "checks");
    struct json *entry = json_push_object(checks ? checks : json_set_array(call->result, "checks"));
    json_set_cstr(entry, "name", name);
    json_set_cstr(entry, "status", names[health]);
    va_list args;
    va_start(args, pattern);
    json_set_cstr(entry, "detail", vformat(call->arena, pattern, args));
    va_end(args);
    return entry;
}
