#include "tools/control/browser/inspect/values.h"

#include "base/text/text.h"
#include "secrets/redact.h"

#define MAX_DEPTH 4
#define MAX_MEMBERS 30
#define MAX_INNER_TEXT_BYTES 300

struct writer {
    struct buf out;
    const struct expander *expander;
};

static void add_value(struct writer *writer, const struct json *value, int depth);

static bool is_list(const struct json *value)
{
    return among(json_get_or(value, "subtype", ""), "array typedarray set");
}

/* A member of a preview has its description as `value`, and nothing inside it. */
static const char *description_of(struct arena *arena, const struct json *value)
{
    const struct json *plain = json_get(value, "value");
    const char *description = json_get_or(value, "description", json_cstr(plain));
    if (description)
        return description;
    return plain ? json_dump(arena, plain, JSON_COMPACT).ptr : json_get_or(value, "type", "undefined");
}

static void add_member(struct writer *writer, const char *name, const struct json *value, size_t index,
                       int depth)
{
    buf_puts(&writer->out, index ? ", " : "");
    if (name)
        buf_printf(&writer->out, "%s: ", name);
    if (name && is_secret_name(str_of(name)) && equal(json_get_cstr(value, "type"), "string"))
        buf_puts(&writer->out, REDACTED);
    else
        add_value(writer, value, depth + 1);
}

static const char *shown_name(const struct json *object, const struct json *property)
{
    const char *name = json_get_or(property, "name", "");
    return is_list(object) && is_digit(*name) ? NULL : name;
}

static const struct json *property_named(const struct json *properties, const char *name)
{
    JSON_EACH (property, properties)
        if (equal(json_get_cstr(property, "name"), name))
            return property;
    return NULL;
}

static bool preview_is_whole(const struct json *preview)
{
    JSON_EACH (property, json_get(preview, "properties"))
        if (equal(json_get_cstr(property, "type"), "object") &&
            !equal(json_get_cstr(property, "subtype"), "null"))
            return false;
    return preview && !json_get_true(preview, "overflow");
}

static void add_previewed(struct writer *writer, const struct json *object, const struct json *preview,
                          int depth)
{
    size_t count = 0;
    JSON_EACH (entry, json_get(preview, "entries")) {
        const struct json *key = json_get(entry, "key");
        add_member(writer, key ? description_of(writer->out.arena, key) : NULL, json_get(entry, "value"),
                   count++, depth);
    }
    JSON_EACH (property, json_get(preview, "entries") ? NULL : json_get(preview, "properties"))
        add_member(writer, shown_name(object, property), property, count++, depth);
    buf_puts(&writer->out, json_get_true(preview, "overflow") ? ", …" : "");
}

/* The preview is from the moment of the call, so its plain values win over those that the object has now. */
static void add_expanded(struct writer *writer, const struct json *object, const struct json *properties,
                         int depth)
{
    size_t count = 0;
    JSON_EACH (property, properties) {
        const struct json *then =
            property_named(json_path(object, "preview.properties"), json_get_cstr(property, "name"));
        if (!json_get_true(property, "enumerable") || !json_get(property, "value"))
            continue;
        if (count == MAX_MEMBERS) {
            buf_puts(&writer->out, ", …");
            break;
        }
        bool was_plain = then && !among(json_get_or(then, "type", ""), "object function");
        add_member(writer, shown_name(object, property), was_plain ? then : json_get(property, "value"),
                   count++, depth);
    }
}

static void add_object(struct writer *writer, const struct json *object, int depth)
{
    const struct json *preview = json_get(object, "preview"), *properties = NULL;
    const char *id = json_get_cstr(object, "objectId"), *kind = description_of(writer->out.arena, object);
    bool is_plain = equal(json_get_or(object, "subtype", "array"), "array");
    if (writer->expander && id && is_plain && depth < MAX_DEPTH && !preview_is_whole(preview))
        properties = writer->expander->properties_of(writer->expander->context, id);
    if (!preview && !properties) {
        buf_puts(&writer->out, equal(kind, "Object") ? "{…}" : kind);
        return;
    }
    if (!equal(kind, "Object") && !starts_with(kind, "Array("))
        buf_printf(&writer->out, "%s ", kind);
    buf_putc(&writer->out, is_list(object) ? '[' : '{');
    if (json_count(properties))
        add_expanded(writer, object, properties, depth);
    else
        add_previewed(writer, object, preview, depth);
    buf_putc(&writer->out, is_list(object) ? ']' : '}');
}

/* An element is only named, since its members would give away what a secret field holds. */
static void add_value(struct writer *writer, const struct json *value, int depth)
{
    struct arena *arena = writer->out.arena;
    const char *type = json_get_or(value, "type", ""), *subtype = json_get_or(value, "subtype", "");
    struct str text = str_of(description_of(arena, value)), first_line;
    if (equal(type, "object") && !among(subtype, "null node error date regexp"))
        add_object(writer, value, depth);
    else if (equal(type, "function"))
        buf_puts(&writer->out, "function");
    else if (depth && equal(type, "string"))
        json_write(&writer->out,
                   json_new_cstr(arena, text_shorten(arena, redact(arena, text), MAX_INNER_TEXT_BYTES)),
                   JSON_COMPACT);
    else if (depth && str_next_line(&text, &first_line))
        buf_add(&writer->out, first_line);
    else
        buf_add(&writer->out, text);
}

/* The Console standard's Formatter. V8 has already converted what %d and %f take. Returns how many it used.
 */
static size_t add_formatted(struct writer *writer, const struct json *values)
{
    size_t used = 1;
    for (const char *at = json_get_or(json_at(values, 0), "value", ""); *at; at++) {
        if (*at == '%' && is_one_of(at[1], "sdifoOc") && used < values->count) {
            if (*++at != 'c')
                add_value(writer, json_at(values, used), 0);
            used++;
        } else {
            buf_putc(&writer->out, *at);
            at += *at == '%' && at[1] == '%' && values->count > 1;
        }
    }
    return used;
}

const char *logged_text(struct arena *arena, const struct json *values, const struct expander *expander)
{
    struct writer writer = { { arena }, expander };
    bool formats = equal(json_get_cstr(json_at(values, 0), "type"), "string");
    for (size_t i = formats ? add_formatted(&writer, values) : 0; i < json_count(values); i++) {
        buf_puts(&writer.out, i ? " " : "");
        add_value(&writer, json_at(values, i), 0);
    }
    return buf_cstr(&writer.out);
}
