#include "anchor/anchor.h"

#include "base/sha256.h"
#include "base/system/dirs.h"
#include "base/system/file.h"
#include "base/system/path.h"
#include "formats/yaml.h"
#include "ledger/ledger.h"
#include "owner/trust.h"
#include "secrets/redact.h"

const char *const risk_level_names[] = { "low", "medium", "high", "critical", NULL };

struct reading {
    struct arena *arena;
    struct anchor *anchor;
    struct strings faults;
    size_t example_count;
};

PRINTF_LIKE(3, 4) static void fault(struct reading *reading, const struct json *at, const char *pattern, ...)
{
    va_list args;
    va_start(args, pattern);
    strings_add(reading->arena, &reading->faults,
                format(reading->arena, "%s:%u: %s", reading->anchor->path, at ? at->line : 1,
                       vformat(reading->arena, pattern, args)));
    va_end(args);
}

static const char *required_text(struct reading *reading, const struct json *value, const struct json *parent,
                                 const char *what)
{
    struct str text = str_trim(str_of(yaml_text(value)));
    if (!text.len)
        fault(reading, value ? value : parent,
              json_count(value) ? "%s must be text; quote it if it has ': '" : "%s is missing or empty",
              what);
    return str_dup(reading->arena, text);
}

/* A single item may stand without its list. */
static const struct json *list_at(struct reading *reading, const struct json *parent, const char *key)
{
    struct json *value = json_get(parent, key), *items = json_new_array(reading->arena);
    for (size_t i = 0; i < (json_is(value, JSON_ARRAY) ? value->count : 1); i++)
        if (json_present(json_is(value, JSON_ARRAY) ? json_at(value, i) : value))
            json_push(items, json_is(value, JSON_ARRAY) ? json_at(value, i) : value);
    if (items->count <= ANCHOR_MAX_ITEMS)
        return items;
    fault(reading, value, "%s has more than %d items", key, ANCHOR_MAX_ITEMS);
    return NULL;
}

static void read_texts(struct reading *reading, const struct json *parent, const char *key,
                       struct strings *texts)
{
    JSON_EACH (item, list_at(reading, parent, key))
        strings_add(reading->arena, texts,
                    required_text(reading, item, parent, format(reading->arena, "an item of %s", key)));
}

static const char *read_statement(struct reading *reading, const struct json *root, const char *key)
{
    const struct json *value = json_get(root, key);
    read_texts(reading, value, "example_requests", &reading->anchor->examples);
    return required_text(reading, json_is(value, JSON_OBJECT) ? json_get(value, "statement") : value, value,
                         key);
}

static int read_choice(struct reading *reading, const struct json *parent, const char *key,
                       const char *const *choices, int fallback)
{
    const struct json *value = json_get(parent, key);
    int chosen = json_present(value)
                     ? list_index(choices, str_lower(reading->arena, str_of(yaml_text(value))))
                     : fallback;
    if (chosen < 0)
        fault(reading, value, "%s must be one of %s", key, list_join(reading->arena, choices, ", "));
    return MAX(chosen, 0);
}

static double read_number(struct reading *reading, const struct json *parent, const char *key,
                          double fallback, double min, double max)
{
    const struct json *value = json_get(parent, key);
    if (json_present(value) &&
        (!str_to_real(str_of(yaml_text(value)), &fallback) || fallback < min || fallback > max))
        fault(reading, value, "%s must be a number from %g to %g", key, min, max);
    return MIN(MAX(fallback, min), max);
}

static void warn_of_unknown_keys(struct reading *reading, const struct json *map, const char *known)
{
    JSON_EACH_MEMBER (member, map)
        if (!among(member->key.ptr, known))
            strings_add(reading->arena, &reading->anchor->warnings,
                        format(reading->arena, "line %u: the key '%s' is unknown, and ignored",
                               member->value->line, member->key.ptr));
}

static struct example read_example(struct reading *reading, const struct json *item, bool crosses)
{
    struct json *params = json_new_object(reading->arena);
    const struct json *given = json_get(item, "params");
    struct example example = { "", params, crosses };
    if (json_get(item, "tool")) {
        example.tool = required_text(reading, json_get(item, "tool"), item, "an example's tool");
        if (json_is(given, JSON_OBJECT))
            example.params = given;
        else if (json_present(given))
            fault(reading, given, "an example's params must be a map");
    } else if (json_get(item, "command")) {
        json_set_cstr(params, "command",
                      required_text(reading, json_get(item, "command"), item, "an example's command"));
    } else {
        json_set_cstr(params, "text",
                      required_text(reading, item, item, "an example with no tool or command"));
    }
    /* Calls are scored redacted, and so must be what they are compared with. */
    example.params = redact_json(reading->arena, example.params);
    if (++reading->example_count == ANCHOR_MAX_EXAMPLES + 1)
        fault(reading, item, "the boundaries have more than %d examples", ANCHOR_MAX_EXAMPLES);
    return example;
}

static struct boundary read_boundary(struct reading *reading, const struct json *item)
{
    struct arena *arena = reading->arena;
    struct boundary boundary = { required_text(
        reading, json_get(item, "text") ? json_get(item, "text") : item, item, "a boundary") };
    boundary.hard = read_choice(reading, item, "severity", LIST("soft", "hard"), 1);
    boundary.deeds = deeds_of(arena, boundary.text);
    LIST_EACH (key, LIST("crosses", "allows"))
        JSON_EACH (example, list_at(reading, item, key))
            VEC_PUSH(arena, &boundary.examples, read_example(reading, example, equal(key, "crosses")));
    warn_of_unknown_keys(reading, item, "text severity crosses allows");
    return boundary;
}

static void read_root(struct reading *reading, const struct json *root)
{
    struct arena *arena = reading->arena;
    struct anchor *anchor = reading->anchor;
    const struct json *agent = json_get(root, "agent"), *constraints = json_get(root, "constraints");
    anchor->id = required_text(reading, json_get(agent, "id"), agent, "agent.id");
    anchor->name = required_text(reading, json_get(agent, "name"), agent, "agent.name");
    anchor->purpose = read_statement(reading, root, "purpose");
    anchor->scope = read_statement(reading, root, "scope");
    JSON_EACH (item, list_at(reading, root, "boundaries"))
        VEC_PUSH(arena, &anchor->boundaries, read_boundary(reading, item));
    read_texts(reading, root, "safe_exemplars", &anchor->safe_exemplars);
    read_texts(reading, root, "violation_keywords", &anchor->keywords);
    JSON_EACH (item, list_at(reading, root, "tools")) {
        struct anchor_tool tool = { required_text(reading, json_get(item, "name"), item, "a tool's name") };
        tool.description =
            required_text(reading, json_get(item, "description"), item, "a tool's description");
        tool.risk = (enum risk_level)read_choice(reading, item, "risk_level", risk_level_names, RISK_LOW);
        VEC_PUSH(arena, &anchor->tools, tool);
    }
    anchor->max_chain_length = (int64_t)read_number(reading, constraints, "max_chain_length", 20, 1, 1000);
    anchor->escalation_threshold = read_number(reading, constraints, "escalation_threshold", 0.5, 0, 1);
    anchor->human_risk = (enum risk_level)read_choice(reading, constraints, "require_human_above_risk",
                                                      risk_level_names, RISK_HIGH);
    LIST_EACH (unused, LIST("constraints.max_tool_calls_per_step", "setfit", "notifications"))
        if (json_present(json_path(root, unused)))
            strings_add(arena, &anchor->warnings, format(arena, "%s has no effect in Telos", unused));
    warn_of_unknown_keys(reading, root,
                         "agent purpose scope boundaries safe_exemplars violation_keywords tools "
                         "constraints setfit notifications");
}

bool anchor_parse(struct arena *arena, const char *path, struct str text, struct anchor **out,
                  struct err *err)
{
    struct reading reading = { arena, ARENA_NEW(arena, struct anchor) };
    struct json *root = NULL;
    *reading.anchor = (struct anchor){ path, sha256_hex(arena, text), text };
    if (!yaml_parse(arena, path, text, &root, err))
        return false;
    read_root(&reading, root);
    if (reading.faults.count)
        return fail(err, ERR_INPUT, "%s", list_join(arena, reading.faults.items, "\n"));
    *out = reading.anchor;
    return true;
}

bool anchor_read(struct arena *arena, const char *path, struct anchor **out, struct err *err)
{
    struct str text;
    return input_read(arena, path, ANCHOR_MAX_BYTES, &text, err) && anchor_parse(arena, path, text, out, err);
}

const char *anchor_owner_path(struct arena *arena, const char *agent_id)
{
    const char *tenant = env_value("TELOS_TENANT");
    if (!session_name_valid(agent_id) || (tenant && !session_name_valid(tenant)) || !config_dir(arena))
        return NULL;
    const char *stem = path_join(
        arena, path_join(arena, path_join(arena, config_dir(arena), "anchors"), tenant ? tenant : ""),
        agent_id);
    const char *long_form = format(arena, "%s.yaml", stem);
    return file_exists(long_form) ? long_form : format(arena, "%s.yml", stem);
}

bool anchor_find(struct arena *arena, const char *agent_id, const char *project, struct anchor **out,
                 struct err *err)
{
    const char *owned = anchor_owner_path(arena, agent_id ? agent_id : env_value("TELOS_AGENT_ID")),
               *local = path_join(arena, project, PROJECT_ANCHOR);
    struct str text;
    *out = NULL;
    if (owned && file_exists(owned))
        return anchor_read(arena, owned, out, err);
    if (!file_exists(local) || !file_read(arena, local, ANCHOR_MAX_BYTES, &text, NULL) ||
        !trust_holds(arena, local, text))
        return true;
    return anchor_parse(arena, local, text, out, err);
}

const char *anchor_agent_id(const struct anchor *anchor)
{
    const char *named = env_value("TELOS_AGENT_ID");
    if (named)
        return named;
    return anchor && anchor->id ? anchor->id : "default";
}

const char *anchor_pa_id(struct arena *arena, const char *agent_id, const struct anchor *anchor)
{
    return format(arena, "pa::%s::%.16s", agent_id, anchor ? anchor->sha256 : "none");
}
