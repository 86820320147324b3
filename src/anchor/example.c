#include "anchor/example.h"

struct json *example_body(struct arena *arena, const struct example *example)
{
    struct json *body = json_new_object(arena);
    struct str command = json_get_str(example->params, "command");
    json_set_cstr(body, "tool", example->tool);
    json_set_cstr(body, "kind", command.len ? "shell" : "other");
    json_set(body, "input", example->params);
    if (!command.len)
        return body;
    struct json *argv =
        json_push(json_set_array(json_set_object(body, "facts"), "commands"), json_new_array(arena));
    for (struct str word; str_next_word(&command, &word);)
        json_push(argv, json_new_str(arena, word));
    return body;
}

struct worded_call example_words(struct arena *arena, const struct example *example)
{
    return word_call(arena, example->tool, example->params, json_get(example_body(arena, example), "facts"));
}

bool example_is(struct arena *arena, const struct example *example, const struct json *body,
                const struct worded_call *call)
{
    struct str command = str_trim(json_get_str(json_get(body, "input"), "command"));
    const char *key = json_get(example->params, "command") ? "command" : "text";
    if (command.len && !str_eq(command, str_trim(json_get_str(example->params, key))))
        return false;
    if (command.len && !*example->tool)
        return true;
    if (*example->tool &&
        !equal(bare_tool_name(example->tool), bare_tool_name(json_get_or(body, "tool", ""))))
        return false;
    return equal(example_words(arena, example).arguments, call->arguments);
}

const char *example_text(struct arena *arena, const struct example *example)
{
    if (*example->tool)
        return format(arena, "%s %s", example->tool, json_dump(arena, example->params, JSON_COMPACT).ptr);
    return json_str(json_at(example->params, 0)).ptr;
}
