#include "gate/concealing.h"

#include "base/text/text.h"
#include "secrets/paths.h"
#include "secrets/redact.h"

static bool types_into_page(const char *verb)
{
    return strstr(verb, "fill") || ends_with(verb, "type") ||
           among(verb, "form_input type_text input_text enter_text send_keys browser_input computer");
}

/* A field that the call names only by a handle may be any. */
static bool may_be_for_secret(struct arena *arena, const struct json *field)
{
    bool is_described = false;
    LIST_EACH (key, LIST("element", "name", "label", "selector", "target", "field", "placeholder")) {
        const char *words = str_lower(arena, json_get_str(field, key));
        is_described = is_described || (*words && !strpbrk(words, "0123456789"));
        LIST_EACH (sign,
                   LIST("pass", "pwd", "secret", "token", "key", "pin", "otp", "code", "cvc", "cvv", "card"))
            if (strstr(words, sign))
                return true;
    }
    return !is_described;
}

static struct json *without_entries(struct arena *arena, const struct json *value)
{
    if (!json_count(value))
        return (struct json *)value;
    bool is_field = json_is(value, JSON_OBJECT), is_secret = is_field && may_be_for_secret(arena, value);
    struct json *result = is_field ? json_new_object(arena) : json_new_array(arena);
    VEC_EACH (member, value) {
        bool is_entry = is_secret && among(member->key.ptr, "text value");
        VEC_PUSH(arena, result,
                 (struct json_member){ member->key, is_entry ? json_new_cstr(arena, REDACTED)
                                                             : without_entries(arena, member->value) });
    }
    return result;
}

const struct json *conceal_input(struct arena *arena, const struct action *action)
{
    const char *verb = action_tool_verb(action);
    /* Only the browser can tell whether a field is for a password. Its own receipt has any other text. */
    bool is_secret = among(verb, "telos_browser_fill telos_browser_type telos_browser_form");
    LIST_EACH (path, action_paths(arena, action).items)
        is_secret = is_secret ||
                    (action->kind != ACTION_READ &&
                     (is_secret_path(path) || is_lone_secret(path, json_get_str(action->input, "content"))));
    if (is_secret)
        return json_new_cstr(arena, REDACTED);
    bool is_foreign = action->kind == ACTION_MCP || action->kind == ACTION_OTHER;
    return is_foreign && types_into_page(verb) ? without_entries(arena, action->input) : action->input;
}

void conceal_commands(struct arena *arena, const struct action *action, struct json *body)
{
    struct json *commands = json_path(body, "facts.commands");
    struct secret_spans fed = { 0 }, given = { 0 };
    bool has_fed = false;
    if (action->kind != ACTION_SHELL)
        return;
    VEC_EACH (command, commands) {
        struct strings argv = json_to_strings(arena, command->value);
        redact_collect(arena, str_of(shell_join(arena, argv.items)), &given);
        command->value = redact_copies(arena, command->value, &given);
        if (!among(*argv.items, "echo printf"))
            continue;
        if (!has_fed)
            redact_collect(arena, action->text, &fed);
        has_fed = true;
        command->value = redact_copies(arena, command->value, &fed);
    }
    /* In `P=hunter2; sshpass -p "$P"`, only the command shows what the variable is for. */
    if (str_contains(action->text, STR("$")))
        LIST_EACH (name, LIST("subject", "input"))
            json_set(body, name, redact_copies(arena, json_get(body, name), &given));
}
