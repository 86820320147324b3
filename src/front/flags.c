#include "front/flags.h"

#include "base/text/text.h"
#include "dispatch/arguments.h"

const struct command common_flags = {
    .params = PARAMS({ "json", "Print one JSON object, as when piped.", PARAM_BOOL },
                     { "summary", "Print a short summary, as on a terminal.", PARAM_BOOL },
                     { "project_root",
                       "The project; by default the nearest folder upward with .telos or .git.", PARAM_PATH },
                     { "help", "Show the command's help.", PARAM_BOOL }),
};

static bool store(struct json *args, const struct param *param, const char *text, struct err *err)
{
    struct json *value = NULL, *earlier = json_get(args, param->name);
    if (!argument_from_text(args->arena, param, text, &value, err))
        return false;
    if (param->repeated)
        json_push(earlier ? earlier : json_set_array(args, param->name), value);
    else if (earlier && !json_equal(earlier, value))
        return fail(err, ERR_USAGE, "%s was given twice", param_flag(args->arena, param));
    else
        json_set(args, param->name, value);
    return true;
}

static bool fail_unknown_flag(const struct call *call, const char *flag, struct err *err)
{
    struct strings known = { 0 };
    PARAM_EACH (param, call->command)
        strings_add(call->arena, &known, param_flag(call->arena, param));
    PARAM_EACH (param, &common_flags)
        strings_add(call->arena, &known, param_flag(call->arena, param));
    const char *closest = text_closest(flag, known.items);
    if (closest)
        return fail(err, ERR_USAGE, "unknown flag %s; did you mean %s?", flag, closest);
    return fail(err, ERR_USAGE, "unknown flag %s; see 'telos %s --help'", flag, call->command->name);
}

/* Reads the flag at **cursor, and moves past its value if that is a word of its own. */
static bool take_flag(struct call *call, const char *const **cursor, struct json *common, struct err *err)
{
    const char *word = equal(**cursor, "-h") ? "--help" : **cursor, *equals = strchr(word, '=');
    struct str flag = { word, strcspn(word, "=") };
    const char *name = str_replace(call->arena, str_from(flag, 2), STR("-"), STR("_"));
    const struct param *own = command_param(call->command, name);
    /* As the last word, a flag such as --summary has no value, and so is the common one. */
    if (own && own->type != PARAM_BOOL && !equals && !(*cursor)[1] && arg_given(call, name) &&
        command_param(&common_flags, name))
        own = NULL;
    const struct param *param = own ? own : command_param(&common_flags, name);
    if (!param || !starts_with(word, "--"))
        return fail_unknown_flag(call, str_dup(call->arena, flag), err);
    const char *text = equals ? equals + 1 : param->type == PARAM_BOOL ? "true" : *++*cursor;
    if (!text)
        return fail(err, ERR_USAGE, "%s needs a value: %s", word, param->help);
    return store(own ? call->args : common, param, text, err);
}

static bool take_operands(struct call *call, const struct strings *operands, struct err *err)
{
    size_t next = 0;
    PARAM_EACH (param, call->command)
        while (param->positional && next < operands->count &&
               (param->repeated || !arg_given(call, param->name)))
            if (!store(call->args, param, operands->items[next++], err))
                return false;
    return next == operands->count || fail(err, ERR_USAGE, "unexpected argument '%s'; see 'telos %s --help'",
                                           operands->items[next], call->command->name);
}

static bool is_flag(const char *word)
{
    return word[0] == '-' && word[1] && !is_digit(word[1]) && word[1] != ' ';
}

bool flags_parse(struct call *call, const char *const *words, struct json **common, struct err *err)
{
    call->args = json_new_object(call->arena);
    *common = json_new_object(call->arena);
    struct strings operands = { 0 };
    for (; *words; words++) {
        if (equal(*words, "--")) {
            strings_add_list(call->arena, &operands, words + 1);
            break;
        }
        if (!is_flag(*words))
            strings_add(call->arena, &operands, *words);
        else if (!take_flag(call, &words, *common, err))
            return false;
    }
    return take_operands(call, &operands, err);
}
