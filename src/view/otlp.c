#include "view/otlp.h"

#include <inttypes.h>

#include "base/sha256.h"
#include "base/system/clock.h"

enum { SPAN_KIND_INTERNAL = 1, STATUS_CODE_ERROR = 2, TRACE_ID_DIGITS = 32, SPAN_ID_DIGITS = 16 };

/* In OTLP's JSON, a 64-bit integer is a string. */
static void set_value(struct json *any, const struct json *value)
{
    if (json_is(value, JSON_INT)) {
        json_set_cstr(any, "intValue", format(any->arena, "%" PRId64, value->integer));
    } else if (json_is(value, JSON_ARRAY)) {
        struct json *values = json_set_array(json_set_object(any, "arrayValue"), "values");
        JSON_EACH (item, value)
            json_set_str(json_push_object(values), "stringValue", json_str(item));
    } else {
        json_set_str(any, "stringValue", json_str(value));
    }
}

static void add(struct json *attributes, const char *key, const struct json *value)
{
    if (!json_present(value))
        return;
    struct json *attribute = json_push_object(attributes);
    json_set_cstr(attribute, "key", key);
    set_value(json_set_object(attribute, "value"), value);
}

static void add_text(struct json *attributes, const char *key, const char *text)
{
    add(attributes, key, json_new_cstr(attributes->arena, text));
}

static void set_id(struct json *span, const char *key, struct str source, size_t digits)
{
    struct digest digest = sha256_of(source);
    json_set_str(span, key, (struct str){ digest.hex, digits });
}

static void set_time(struct json *span, const char *key, const char *iso)
{
    int64_t time_ms = 0;
    time_from_iso(str_of(iso), &time_ms);
    json_set_cstr(span, key, format(span->arena, "%" PRId64 "000000", time_ms));
}

static const char *error_type(const struct json *entry)
{
    const char *decision = json_get_cstr(entry, "decision");
    if (among(decision, "hold deny") && !json_get(entry, "outcome"))
        return equal(decision, "hold") ? "telos.held" : "telos.denied";
    return among(json_get_or(entry, "outcome", json_get_cstr(entry, "status")), "ERROR DRIFT") ? "tool_error"
                                                                                               : NULL;
}

static void fill_span(struct json *span, const struct json *entry)
{
    const char *start = json_get_or(entry, "ts", ""), *error = error_type(entry);
    bool is_tool_call = json_get(entry, "decision");
    set_id(span, "traceId", json_get_str(entry, "session_id"), TRACE_ID_DIGITS);
    set_id(span, "spanId", json_get_str(entry, "receipt_id"), SPAN_ID_DIGITS);
    json_set_cstr(span, "name",
                  is_tool_call ? format(span->arena, "execute_tool %s", json_get_or(entry, "tool", ""))
                               : json_get_or(entry, "verb", ""));
    json_set_int(span, "kind", SPAN_KIND_INTERNAL);
    set_time(span, "startTimeUnixNano", start);
    set_time(span, "endTimeUnixNano", json_get_or(entry, "ended", start));
    struct json *attributes = json_set_array(span, "attributes");
    if (is_tool_call) {
        add_text(attributes, "gen_ai.operation.name", "execute_tool");
        add(attributes, "gen_ai.tool.name", json_get(entry, "tool"));
        add(attributes, "gen_ai.tool.call.id", json_get(entry, "call_id"));
    }
    add(attributes, "gen_ai.conversation.id", json_get(entry, "session_id"));
    add(attributes, "gen_ai.agent.name", json_get(entry, "host"));
    add(attributes, "process.exit.code", json_get(entry, "exit_code"));
    add_text(attributes, "error.type", error);
    LIST_EACH (name, LIST("receipt_id", "seq", "verb", "status", "decision", "rules", "hold_id"))
        add(attributes, format(span->arena, "telos.%s", name), json_get(entry, name));
    if (error)
        json_set_int(json_set_object(span, "status"), "code", STATUS_CODE_ERROR);
}

struct json *otlp_request(struct arena *arena, const struct json *entries)
{
    struct json *request = json_new_object(arena);
    struct json *resource = json_push_object(json_set_array(request, "resourceSpans"));
    struct json *attributes = json_set_array(json_set_object(resource, "resource"), "attributes");
    add_text(attributes, "service.name", "telos");
    add_text(attributes, "service.version", TELOS_VERSION);
    struct json *scope = json_push_object(json_set_array(resource, "scopeSpans"));
    json_set_cstr(json_set_object(scope, "scope"), "name", "telos");
    struct json *spans = json_set_array(scope, "spans");
    JSON_EACH (entry, entries)
        fill_span(json_push_object(spans), entry);
    return request;
}
