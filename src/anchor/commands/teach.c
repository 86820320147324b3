/* `telos anchor teach`: a recorded call becomes an example under one boundary. */
#include "anchor/commands/anchor_edit.h"
#include "anchor/commands/handlers.h"
#include "base/system/file.h"
#include "base/system/path.h"
#include "base/text/utf8.h"
#include "ledger/body.h"
#include "ledger/reader.h"
#include "owner/trust.h"

/* The model reads no more of an example than about this. */
#define LONGEST_VALUE_BYTES 1000

static struct json *portable_value(struct arena *arena, const struct json *value, const char *project_prefix)
{
    if (json_cstr(value)) {
        const char *text = str_replace(arena, value->text, str_of(project_prefix), STR(""));
        return json_new_str(arena, utf8_prefix(str_of(text), LONGEST_VALUE_BYTES));
    }
    struct json *copy = json_copy(arena, value);
    for (size_t i = 0; i < json_count(copy); i++)
        copy->items[i].value = portable_value(arena, copy->items[i].value, project_prefix);
    return copy;
}

static bool example_of(struct arena *arena, const struct json *body, struct json **example, struct err *err)
{
    const struct json *input = json_get(body, "input");
    const char *project = json_get_or(json_get(body, "facts"), "project", "/");
    *example = json_new_object(arena);
    if (!json_is(input, JSON_OBJECT))
        return fail(err, ERR_INPUT, "that call's arguments were not recorded; write the example by hand");
    if (json_count(json_path(body, "facts.commands")) && json_get_cstr(input, "command")) {
        json_set(*example, "command", json_get(input, "command"));
        return true;
    }
    json_set(*example, "tool", json_get(body, "tool"));
    json_set(*example, "params", portable_value(arena, input, format(arena, "%s/", project)));
    return true;
}

static bool is_chosen(struct arena *arena, const struct anchor *anchor, size_t index, const char *wanted,
                      const char *reason)
{
    const char *text = anchor->boundaries.items[index].text;
    int64_t number = 0;
    if (!wanted)
        return anchor->boundaries.count == 1 || ends_with(reason, format(arena, "\"%s\"", text));
    return str_to_int(str_of(wanted), &number) ? number == (int64_t)index + 1
                                               : strcasestr(text, wanted) != NULL;
}

/* By --boundary, or else the one that the call's score named. */
static bool choose_boundary(struct call *call, const struct anchor *anchor, const struct json *body,
                            size_t *chosen, struct err *err)
{
    const char *reason = json_get_cstr(json_get(body, "score"), "reason");
    size_t matches = 0;
    for (size_t i = 0; i < anchor->boundaries.count; i++)
        if (is_chosen(call->arena, anchor, i, arg_text(call, "boundary"), reason)) {
            *chosen = i;
            matches++;
        }
    if (!anchor->boundaries.count)
        return fail(err, ERR_INPUT, "%s has no boundary to teach", anchor->path);
    return matches == 1 ||
           fail(err, ERR_USAGE,
                "say which boundary with --boundary: its number, from 1 to %zu as 'telos anchor check' "
                "lists them, or words that only it has",
                anchor->boundaries.count);
}

/* Unless another is named, it is the anchor of the agent and the project that made the call. */
static bool anchor_to_teach(struct call *call, const struct json *receipt, const struct json *body,
                            struct anchor **anchor, struct err *err)
{
    struct arena *arena = call->arena;
    const char *agent_id =
        arg_given(call, "agent_id") ? arg_text(call, "agent_id") : json_get_cstr(receipt, "agent_id");
    const char *owned = anchor_owner_path(arena, agent_id);
    const char *project = json_get_or(json_get(body, "facts"), "project", call_project_root(call));
    const char *path = arg_given(call, "anchor")     ? arg_text(call, "anchor")
                       : owned && file_exists(owned) ? owned
                                                     : path_join(arena, project, PROJECT_ANCHOR);
    if (!is_file(path))
        return fail(err, ERR_NOT_FOUND, "there is no anchor at %s; name one with --anchor or --agent-id",
                    path);
    return anchor_read(arena, path, anchor, err);
}

bool anchor_teach_run(struct call *call, struct err *err)
{
    struct arena *arena = call->arena;
    struct json *receipt = NULL, *body = NULL, *example = NULL;
    struct anchor *anchor = NULL, *taught = NULL;
    bool crosses = arg_flag(call, "crosses");
    size_t boundary = 0;
    struct str text;
    if (crosses == arg_flag(call, "allows"))
        return fail(err, ERR_USAGE, "say what the call is an example of: pass either --crosses or --allows");
    if (!receipt_find(arena, arg_text(call, "receipt"), &receipt, err))
        return false;
    if (!receipt_is(receipt, RECEIPT_DECISION))
        return fail(err, ERR_USAGE, "%s records no call that was decided; 'telos audit' lists those",
                    arg_text(call, "receipt"));
    if (!receipt_body(arena, receipt, &body, err) || !example_of(arena, body, &example, err) ||
        !anchor_to_teach(call, receipt, body, &anchor, err) ||
        !choose_boundary(call, anchor, body, &boundary, err) ||
        !anchor_add_example(arena, anchor, boundary, example, crosses, &text, err))
        return false;
    if (text.len > ANCHOR_MAX_BYTES)
        return fail(err, ERR_TOO_LARGE, "the anchor would be over %zu KiB; remove some examples",
                    ANCHOR_MAX_BYTES / KIB);
    if (!anchor_parse(arena, anchor->path, text, &taught, err) || !file_save(arena, anchor->path, text, err))
        return false;
    json_set_cstr(call->result, "path", anchor->path);
    json_set_cstr(call->result, "boundary", anchor->boundaries.items[boundary].text);
    json_set(call->result, crosses ? "crosses" : "allows", example);
    bool needs_trust = ends_with(anchor->path, PROJECT_ANCHOR) && !trust_holds(arena, anchor->path, text);
    json_set_bool(call->result, "needs_trust", needs_trust);
    return true;
}

void anchor_teach_show(const struct json *result, struct screen *screen)
{
    const char *key = json_get(result, "crosses") ? "crosses" : "allows";
    screen_field(screen, "anchor", "%s", json_get_or(result, "path", ""));
    screen_field(screen, "boundary", "%s", json_get_or(result, "boundary", ""));
    screen_field(screen, key, "%s", json_dump(screen->text.arena, json_get(result, key), JSON_COMPACT).ptr);
    if (json_get_true(result, "needs_trust"))
        screen_line(screen, STYLE_WARN,
                    "The anchor has changed, so it is out of force until you run 'telos trust'.");
}
