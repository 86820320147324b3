#include "dispatch/arguments.h"

#include <inttypes.h>
#include <math.h>

#include "base/text/text.h"
#include "formats/yaml.h"

static const char *const expectations[] = {
    [PARAM_STRING] = "text",          [PARAM_PATH] = "a path",   [PARAM_OUT_PATH] = "a path",
    [PARAM_INT] = "a whole number",   [PARAM_REAL] = "a number", [PARAM_BOOL] = "true or false",
    [PARAM_OBJECT] = "a JSON object",
};

bool argument_from_text(struct arena *arena, const struct param *param, const char *text, struct json **out,
                        struct err *err)
{
    struct json *value = *out = json_new_cstr(arena, text);
    bool understood = true;
    if (param->type == PARAM_OBJECT && !param->or_text)
        return json_parse(arena, value->text, out, err) || fail_in(err, "%s", param_flag(arena, param));
    if (param->type == PARAM_INT) {
        understood = str_to_int(value->text, &value->integer);
        value->type = JSON_INT;
    } else if (param->type == PARAM_REAL) {
        understood = str_to_real(value->text, &value->real);
        value->type = JSON_REAL;
    } else if (param->type == PARAM_BOOL) {
        understood = yaml_to_bool(value, &value->boolean);
        value->type = JSON_BOOL;
    }
    return understood || fail(err, ERR_USAGE, "%s takes %s, not '%s'", param_flag(arena, param),
                              expectations[param->type], text);
}

static const char *label(const struct call *call, const struct param *param)
{
    return call->from_agent || param->positional ? param->name : param_flag(call->arena, param);
}

static bool has_type(const struct json *value, enum param_type type)
{
    switch (type) {
    case PARAM_INT:
        return json_is(value, JSON_INT);
    case PARAM_REAL:
        return json_is_number(value);
    case PARAM_BOOL:
        return json_is(value, JSON_BOOL);
    case PARAM_OBJECT:
        return json_is(value, JSON_OBJECT);
    default:
        return json_cstr(value) && strlen(value->text.ptr) == value->text.len &&
               (type == PARAM_STRING || value->text.len);
    }
}

/* Takes a choice in any letter case, and leaves it spelled as in the row. */
static bool check_choice(const struct call *call, const struct param *param, struct json *value,
                         struct err *err)
{
    LIST_EACH (choice, param->choices)
        if (str_eq_nocase(value->text, str_of(choice))) {
            value->text = str_of(choice);
            return true;
        }
    return fail(err, ERR_USAGE, "%s must be one of %s, not '%s'", label(call, param),
                list_join(call->arena, param->choices, ", "), value->text.ptr);
}

static bool check_value(const struct call *call, const struct param *param, struct json *value,
                        struct err *err)
{
    /* To JSON Schema, 3.0 is an integer. */
    if (param->type == PARAM_INT && value->type == JSON_REAL && value->real == floor(value->real) &&
        fabs(value->real) <= JSON_MAX_SAFE_INT)
        *value = (struct json){ JSON_INT, .integer = (int64_t)value->real };
    if (!has_type(value, param->type) && !(param->or_text && json_cstr(value)))
        return fail(err, ERR_USAGE, "%s must be %s", label(call, param), expectations[param->type]);
    if (param->type == PARAM_INT && param->max &&
        (value->integer < param->min || value->integer > param->max))
        return fail(err, ERR_USAGE, "%s must be from %" PRId64 " to %" PRId64, label(call, param), param->min,
                    param->max);
    return !param->choices || check_choice(call, param, value, err);
}

static bool check_param(struct call *call, const struct param *param, struct err *err)
{
    struct json *value = json_get(call->args, param->name);
    if (!json_present(value) && param->fallback &&
        !argument_from_text(call->arena, param, param->fallback, &value, err))
        return false;
    if (!json_present(value) || (param->repeated && json_is(value, JSON_ARRAY) && !value->count)) {
        json_remove(call->args, param->name);
        return !param->required ||
               fail(err, ERR_USAGE, "%s is required: %s", label(call, param), param->help);
    }
    if (param->repeated && !json_is(value, JSON_ARRAY)) {
        struct json *only = value;
        json_push(value = json_new_array(call->arena), only);
    }
    json_set(call->args, param->name, value);
    if (!param->repeated)
        return check_value(call, param, value, err);
    JSON_EACH (item, value)
        if (!check_value(call, param, item, err))
            return false;
    return true;
}

static bool fail_unknown(const struct call *call, const char *name, struct err *err)
{
    struct strings names = { 0 };
    PARAM_EACH (param, call->command)
        if (!param->cli_only)
            strings_add(call->arena, &names, param->name);
    const char *closest = text_closest(name, names.items);
    if (closest)
        return fail(err, ERR_USAGE, "unknown argument '%s'; did you mean '%s'?", name, closest);
    return fail(err, ERR_USAGE, "unknown argument '%s'; it takes %s", name,
                names.count ? list_join(call->arena, names.items, ", ") : "none");
}

bool arguments_check(struct call *call, struct err *err)
{
    JSON_EACH_MEMBER (member, call->args) {
        const struct param *param = command_param(call->command, member->key.ptr);
        if (!param || (param->cli_only && call->from_agent) || !str_eq(str_of(param->name), member->key))
            return fail_unknown(call, member->key.ptr, err);
    }
    PARAM_EACH (param, call->command)
        if (!check_param(call, param, err))
            return false;
    return true;
}
