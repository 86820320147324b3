#include "gate/run/authority.h"

#include "base/system/path.h"
#include "base/text/glob.h"

enum { RULE_MODE, RULE_SURFACE, RULE_PINNED, RULE_BUDGET };

const struct rule run_rules[] = {
    [RULE_MODE] = { "run.mode", DECISION_DENY, "This session's run does not allow this now.",
                    "'telos run status' gives the next step. Only the owner can widen a run." },
    [RULE_SURFACE] = { "run.surface", DECISION_DENY, "This would change a path outside the run's surface.",
                       "Keep to the allowed paths, or ask with 'telos run note --kind question'." },
    [RULE_PINNED] = { "run.pinned", DECISION_DENY, "This would change what the run is judged by.",
                      "With the edit tool you may tick the spec's boxes and add evidence lines." },
    [RULE_BUDGET] = { "run.budget", DECISION_DENY, "The run has spent its tool calls.",
                      "Verify and record what you have. The owner can allow more with 'telos run extend'." },
    { 0 },
};

/* Why the mode refuses the action, or NULL. */
static const char *mode_objection(struct arena *arena, const struct authority *authority)
{
    if (authority->mode == MODE_REPORT_ONLY)
        return "report_only uses no tools";
    if (authority->mode == MODE_PLAN_ONLY)
        return authority->is_read_only && !authority->fetches ? NULL : "plan_only only reads files";
    if (authority->may_mutate || authority->is_read_only || authority->is_pinned_command)
        return NULL;
    if (authority->status != RUN_RUNNING)
        return format(arena, "the run is %s, and only a running one changes anything",
                      run_status_names[authority->status]);
    if (authority->mode == MODE_ANALYZE_ONLY)
        return "analyze_only reads, and runs the commands of project.yml as they are written";
    return "no fix precedes 'telos run note --kind diagnosis'";
}

static bool is_pinned(const struct authority *authority, const char *path)
{
    LIST_EACH (file, authority->pinned.items)
        if (path_within(file, path))
            return true;
    return glob_covers_any(authority->rendered.items, path);
}

static bool only_ticks_spec(const struct authority *authority, const struct run_change *change)
{
    return authority->keeps_contract && equal(change->path, authority->spec);
}

void authority_decide(struct arena *arena, const struct authority *authority, struct ruling *ruling)
{
    if (authority->is_own_step)
        return;
    if (authority->is_spent)
        ruling_add(arena, ruling, &run_rules[RULE_BUDGET], authority->slug);

    const char *objection = mode_objection(arena, authority);
    bool only_ticks = authority->changes.count == 1 && only_ticks_spec(authority, authority->changes.items);
    if (objection && !only_ticks)
        ruling_add(arena, ruling, &run_rules[RULE_MODE], objection);

    VEC_EACH (change, &authority->changes) {
        if (only_ticks_spec(authority, change))
            continue;
        const char *detail = format(arena, "%s %s", access_names[change->kind], change->path);
        if (is_pinned(authority, change->path))
            ruling_add(arena, ruling, &run_rules[RULE_PINNED], detail);
        else if (change->breaks_surface)
            ruling_add(arena, ruling, &run_rules[RULE_SURFACE], detail);
    }
}

struct json *authority_to_json(struct arena *arena, const struct authority *authority)
{
    struct json *recorded = json_new_object(arena);
    json_set_cstr(recorded, "slug", authority->slug);
    json_set_cstr(recorded, "root", authority->root);
    json_set_cstr(recorded, "mode", mode_names[authority->mode]);
    json_set_cstr(recorded, "status", run_status_names[authority->status]);
    json_set_bool(recorded, "may_mutate", authority->may_mutate);
    json_set_bool(recorded, "spent", authority->is_spent);
    json_set(recorded, "allowed", json_new_list(arena, authority->allowed.items));
    json_set(recorded, "excluded", json_new_list(arena, authority->excluded.items));
    json_set(recorded, "narrowed", json_new_list(arena, authority->narrowed.items));
    json_set(recorded, "pinned", json_new_list(arena, authority->pinned.items));
    json_set(recorded, "rendered", json_new_list(arena, authority->rendered.items));
    json_set_cstr(recorded, "spec", authority->spec);
    json_set_bool(recorded, "own_step", authority->is_own_step);
    json_set_bool(recorded, "read_only", authority->is_read_only);
    json_set_bool(recorded, "pinned_command", authority->is_pinned_command);
    json_set_bool(recorded, "fetches", authority->fetches);
    json_set_bool(recorded, "keeps_contract", authority->keeps_contract);
    struct json *changes = json_set_array(recorded, "changes");
    VEC_EACH (change, &authority->changes) {
        struct json *entry = json_push_object(changes);
        json_set_cstr(entry, "kind", access_names[change->kind]);
        json_set_cstr(entry, "path", change->path);
        if (change->breaks_surface)
            json_set_bool(entry, "unversioned", false);
    }
    return recorded;
}

struct authority authority_from_json(struct arena *arena, const struct json *recorded)
{
    struct authority authority = {
        .slug = json_get_cstr(recorded, "slug"),
        .root = json_get_or(recorded, "root", "/"),
        .mode = (enum mode)MAX(list_index(mode_names, json_get_or(recorded, "mode", "")), 0),
        .status = run_status_named(json_get_cstr(recorded, "status")),
        .may_mutate = json_get_true(recorded, "may_mutate"),
        .is_spent = json_get_true(recorded, "spent"),
        .allowed = json_to_strings(arena, json_get(recorded, "allowed")),
        .excluded = json_to_strings(arena, json_get(recorded, "excluded")),
        .narrowed = json_to_strings(arena, json_get(recorded, "narrowed")),
        .pinned = json_to_strings(arena, json_get(recorded, "pinned")),
        .rendered = json_to_strings(arena, json_get(recorded, "rendered")),
        .spec = json_get_cstr(recorded, "spec"),
        .is_own_step = json_get_true(recorded, "own_step"),
        .is_read_only = json_get_true(recorded, "read_only"),
        .is_pinned_command = json_get_true(recorded, "pinned_command"),
        .fetches = json_get_true(recorded, "fetches"),
        .keeps_contract = json_get_true(recorded, "keeps_contract"),
    };
    JSON_EACH (entry, json_get(recorded, "changes")) {
        const struct json *unversioned = json_get(entry, "unversioned");
        struct run_change change = {
            .kind = (enum access_kind)MAX(list_index(access_names, json_get_or(entry, "kind", "")), 0),
            .path = json_get_or(entry, "path", ""),
            .breaks_surface = json_is(unversioned, JSON_BOOL) && !json_true(unversioned),
        };
        VEC_PUSH(arena, &authority.changes, change);
    }
    return authority;
}
