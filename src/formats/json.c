#include "formats/json.h"

#include "base/system/clock.h"
static struct json_member *find_member(const struct json *object, struct str key)
{
    JSON_EACH_MEMBER (member, object)
        if (str_eq(member->key, key))
            return member;
    return NULL;
}

struct json *json_lookup(const struct json *object, struct str key)
{
    const struct json_member *member = find_member(object, key);
    return member ? member->value : NULL;
}

struct json *json_path(const struct json *object, const char *path)
{
    struct json *value = NULL;
    for (struct str rest = str_of(path), key; str_next(&rest, '.', &key); object = value)
        value = json_lookup(object, key);
    return value;
}

bool json_present(const struct json *value)
{
    return value && value->type != JSON_NULL;
}

bool json_is_number(const struct json *value)
{
    return json_is(value, JSON_INT) || json_is(value, JSON_REAL) || json_is(value, JSON_BIG_INT);
}

static bool containers_equal(const struct json *a, const struct json *b)
{
    if (a->count != b->count)
        return false;
    for (size_t i = 0; i < a->count; i++) {
        struct json_member member = a->items[i];
        bool aligned = str_eq(member.key, b->items[i].key);
        if (!json_equal(member.value, aligned ? b->items[i].value : json_lookup(b, member.key)))
            return false;
    }
    return true;
}

bool json_equal(const struct json *a, const struct json *b)
{
    if (!a || !b)
        return a == b;
    if (a->type != b->type)
        return json_is_number(a) && json_is_number(b) && json_real(a, 0) == json_real(b, 0);
    switch (a->type) {
    case JSON_NULL:
        return true;
    case JSON_BOOL:
        return a->boolean == b->boolean;
    case JSON_INT:
        return a->integer == b->integer;
    case JSON_REAL:
        return a->real == b->real;
    case JSON_BIG_INT:
    case JSON_STRING:
        return str_eq(a->text, b->text);
    default:
        return containers_equal(a, b);
    }
}

const char *json_cstr(const struct json *value)
{
    return json_str(value).ptr;
}

struct str json_str(const struct json *value)
{
    return json_is(value, JSON_STRING) ? value->text : (struct str){ 0 };
}

int64_t json_int(const struct json *value, int64_t fallback)
{
    return json_is(value, JSON_INT) ? value->integer : fallback;
}

double json_real(const struct json *value, double fallback)
{
    if (json_is(value, JSON_INT))
        return (double)value->integer;
    return json_is_number(value) ? value->real : fallback;
}

bool json_true(const struct json *value)
{
    return json_is(value, JSON_BOOL) && value->boolean;
}

struct strings json_to_strings(struct arena *arena, const struct json *array)
{
    struct strings strings = { 0 };
    JSON_EACH (item, array)
        if (json_cstr(item))
            strings_add(arena, &strings, json_cstr(item));
    return strings;
}

static struct json *new_value(struct arena *arena, struct json value)
{
    return memcpy(arena_bytes(arena, sizeof value), &value, sizeof value);
}

struct json *json_new_object(struct arena *arena)
{
    return new_value(arena, (struct json){ JSON_OBJECT, .arena = arena });
}

struct json *json_new_array(struct arena *arena)
{
    return new_value(arena, (struct json){ JSON_ARRAY, .arena = arena });
}

struct json *json_new_null(struct arena *arena)
{
    return new_value(arena, (struct json){ JSON_NULL });
}

struct json *json_new_bool(struct arena *arena, bool boolean)
{
    return new_value(arena, (struct json){ JSON_BOOL, .boolean = boolean });
}

struct json *json_new_int(struct arena *arena, int64_t integer)
{
    return new_value(arena, (struct json){ JSON_INT, .integer = integer });
}

struct json *json_new_real(struct arena *arena, double real)
{
    return new_value(arena, (struct json){ JSON_REAL, .real = real });
}

struct json *json_new_str(struct arena *arena, struct str text)
{
    return new_value(arena, (struct json){ JSON_STRING, .text = { str_dup(arena, text), text.len } });
}

struct json *json_new_cstr(struct arena *arena, const char *text)
{
    return text ? json_new_str(arena, str_of(text)) : json_new_null(arena);
}

struct json *json_new_list(struct arena *arena, const char *const *list)
{
    struct json *array = json_new_array(arena);
    LIST_EACH (text, list)
        json_push_cstr(array, text);
    return array;
}

static struct str copy_text(struct arena *arena, struct str text)
{
    return (struct str){ text.ptr ? str_dup(arena, text) : NULL, text.len };
}

struct json *json_copy(struct arena *arena, const struct json *value)
{
    if (!value)
        return NULL;
    if (value->type < JSON_ARRAY) {
        struct json *scalar = new_value(arena, *value);
        scalar->text = copy_text(arena, value->text);
        return scalar;
    }
    struct json *copy = new_value(arena, (struct json){ value->type, value->line, .arena = arena });
    VEC_EACH (member, value)
        VEC_PUSH(arena, copy,
                 (struct json_member){ copy_text(arena, member->key), json_copy(arena, member->value) });
    return copy;
}

static struct json *append(struct json *container, struct str key, const struct json *value)
{
    struct json *item = value ? (struct json *)value : json_new_null(container->arena);
    VEC_PUSH(container->arena, container, (struct json_member){ key, item });
    return item;
}

static struct json *set_member(struct json *object, struct str key, const struct json *value)
{
    if (!json_is(object, JSON_OBJECT))
        BUG("a member was set on what is not an object");
    struct json_member *member = find_member(object, key);
    if (!member)
        return append(object, key, value);
    member->value = value ? (struct json *)value : json_new_null(object->arena);
    return member->value;
}

struct json *json_set(struct json *object, const char *key, const struct json *value)
{
    return set_member(object, str_of(key), value);
}

struct json *json_set_object(struct json *object, const char *key)
{
    return json_set(object, key, json_new_object(object->arena));
}

struct json *json_set_array(struct json *object, const char *key)
{
    return json_set(object, key, json_new_array(object->arena));
}

void json_set_cstr(struct json *object, const char *key, const char *text)
{
    json_set(object, key, json_new_cstr(object->arena, text));
}

void json_set_str(struct json *object, const char *key, struct str text)
{
    json_set(object, key, json_new_str(object->arena, text));
}

void json_set_int(struct json *object, const char *key, int64_t integer)
{
    json_set(object, key, json_new_int(object->arena, integer));
}

void json_set_size(struct json *object, const char *key, size_t size)
{
    json_set_int(object, key, (int64_t)size);
}

void json_set_real(struct json *object, const char *key, double real)
{
    json_set(object, key, json_new_real(object->arena, real));
}

void json_set_bool(struct json *object, const char *key, bool boolean)
{
    json_set(object, key, json_new_bool(object->arena, boolean));
}

void json_set_optional(struct json *object, const char *key, const char *text)
{
    if (text)
        json_set_cstr(object, key, text);
}

void json_merge(struct json *object, const struct json *from)
{
    JSON_EACH_MEMBER (member, from)
        set_member(object, member->key, member->value);
}

bool json_remove(struct json *object, const char *key)
{
    const struct json_member *member = find_member(object, str_of(key));
    if (member)
        json_remove_at(object, (size_t)(member - object->items));
    return member != NULL;
}

struct json *json_push(struct json *array, const struct json *value)
{
    if (!json_is(array, JSON_ARRAY))
        BUG("an item was pushed on what is not an array");
    return append(array, (struct str){ 0 }, value);
}

struct json *json_push_object(struct json *array)
{
    return json_push(array, json_new_object(array->arena));
}

void json_push_cstr(struct json *array, const char *text)
{
    json_push(array, json_new_cstr(array->arena, text));
}

void json_remove_at(struct json *container, size_t index)
{
    struct json_member *member = &container->items[index];
    memmove(member, member + 1, (--container->count - index) * sizeof *member);
}

void json_reverse(struct json *array)
{
    for (size_t i = 0; i < array->count / 2; i++) {
        struct json_member first = array->items[i];
        array->items[i] = array->items[array->count - 1 - i];
        array->items[array->count - 1 - i] = first;
    }
}

int64_t json_get_time(const struct json *object, const char *key)
{
    int64_t time_ms = 0;
    time_from_iso(json_get_str(object, key), &time_ms);
    return time_ms;
}
