#include "gate/facts.h"

#include "gate/commits/commits.h"
#include "gate/contents.h"
#include "gate/foresee.h"
#include "gate/protected.h"
#include "gate/unhooking.h"

static bool is_denied(const struct effects *effects)
{
    VEC_EACH (finding, &effects->findings)
        if (rule_find(finding->rule)->decision == DECISION_DENY)
            return true;
    return false;
}

static void weigh_changes(const struct action *action, const struct policy *policy, struct facts *facts)
{
    struct effects *effects = &facts->effects;
    if (!effects->accesses.count && !effects->discards.count && !effects->lost_refs.count &&
        !effects->lost_on_failure.count)
        return;
    struct zones zones = zones_find(effects->arena, action->project);
    protected_find(&zones, effects);
    if (!is_denied(effects))
        loss_find(&zones, action, policy->undo, effects, &facts->stakes);
}

void facts_gather(struct arena *arena, const struct command *const *table, const struct action *action,
                  const struct policy *policy, struct facts *facts)
{
    *facts = (struct facts){ foresee_effects(arena, action) };
    struct effects *effects = &facts->effects;
    facts->own_commands = own_commands_find(table, action, effects);
    const struct own_commands *own = &facts->own_commands;
    effects->read_only = effects->read_only && !own->does_work;
    facts->is_read_only = effects->read_only && !own->steps_run;
    facts->may_change_files = !facts->is_read_only && action->kind != ACTION_FETCH;
    facts->stakes.runs_telos = action->host && own->count;
    unhooking_find(action, effects);
    weigh_changes(action, policy, facts);
    facts->swept = commits_examine(action, policy->undo, effects);
    if (action->request)
        facts->grant = grant_gather(arena, action->request);

    facts->is_in_run = authority_load_run(arena, action, &facts->run);
    if (facts->is_in_run)
        facts->authority = authority_gather(&facts->run, action, effects, own);
    /* Last, so that nothing above counts a file twice. */
    contents_add_ruled(policy, action, effects);
}

struct grounds facts_grounds(const struct action *action, const struct facts *facts)
{
    return (struct grounds){ .tool = action->tool,
                             .project = action->project,
                             .urls = action->urls,
                             .effects = facts->effects,
                             .authority = facts->is_in_run ? &facts->authority : NULL,
                             .grant = action->request ? &facts->grant : NULL };
}

static void set_command(struct json *entry, size_t command)
{
    if (command != NO_COMMAND)
        json_set_size(entry, "command", command);
}

static void add_sources(struct json *recorded, const struct effects *effects)
{
    struct json *sources = json_set_array(recorded, "sources");
    VEC_EACH (source, &effects->sources) {
        struct json *entry = json_push_object(sources);
        json_set_optional(entry, "place", source->place);
        set_command(entry, source->caller);
    }
}

struct json *facts_to_json(struct arena *arena, const struct action *action, const struct facts *facts)
{
    const struct effects *effects = &facts->effects;
    struct json *recorded = json_new_object(arena);
    json_set_cstr(recorded, "project", action->project);
    json_set_bool(recorded, "read_only", facts->is_read_only);
    if (facts->is_in_run)
        json_set(recorded, "run", authority_to_json(arena, &facts->authority));
    if (facts->swept.count)
        json_set(recorded, "swept", json_new_list(arena, facts->swept.items));
    struct json *commands = json_set_array(recorded, "commands"),
                *accesses = json_set_array(recorded, "accesses"),
                *findings = json_set_array(recorded, "findings");
    VEC_EACH (argv, &effects->commands)
        json_push(commands, json_new_list(arena, argv->items));
    if (effects_reach_scripts(effects))
        add_sources(recorded, effects);
    VEC_EACH (access, &effects->accesses) {
        if (access->kind == ACCESS_READ && !access->shown)
            continue;
        struct json *entry = json_push_object(accesses);
        json_set_cstr(entry, "kind", access_names[access->kind]);
        json_set_cstr(entry, "path", access->path);
        if (access->recursive)
            json_set_bool(entry, "recursive", true);
        if (access->ignores_case)
            json_set_bool(entry, "ignores_case", true);
        set_command(entry, access->command);
    }
    VEC_EACH (finding, &effects->findings) {
        struct json *entry = json_push_object(findings);
        json_set_cstr(entry, "rule", finding->rule);
        json_set_cstr(entry, "detail", finding->detail);
        json_set_optional(entry, "path", finding->path);
        set_command(entry, finding->command);
    }
    return recorded;
}

static size_t get_command(const struct json *entry)
{
    int64_t command = json_get_int(entry, "command", -1);
    return command < 0 ? NO_COMMAND : (size_t)command;
}

static struct effects recorded_effects(struct arena *arena, const struct json *facts)
{
    struct effects effects = { arena };
    JSON_EACH (argv, json_get(facts, "commands"))
        VEC_PUSH(arena, &effects.commands, json_to_strings(arena, argv));
    JSON_EACH (entry, json_get(facts, "sources"))
        VEC_PUSH(arena, &effects.sources,
                 (struct command_source){ json_get_cstr(entry, "place"), get_command(entry) });
    JSON_EACH (entry, json_get(facts, "accesses")) {
        int kind = list_index(access_names, json_get_cstr(entry, "kind"));
        struct access access = { .kind = kind < 0 ? ACCESS_DELETE : (enum access_kind)kind,
                                 .path = json_get_cstr(entry, "path"),
                                 .recursive = json_get_true(entry, "recursive"),
                                 .shown = true,
                                 .ignores_case = json_get_true(entry, "ignores_case"),
                                 .command = get_command(entry) };
        VEC_PUSH(arena, &effects.accesses, access);
    }
    JSON_EACH (entry, json_get(facts, "findings")) {
        struct gate_finding finding = { .rule = json_get_cstr(entry, "rule"),
                                        .detail = json_get_cstr(entry, "detail"),
                                        .command = get_command(entry),
                                        .path = json_get_cstr(entry, "path") };
        VEC_PUSH(arena, &effects.findings, finding);
    }
    return effects;
}

struct grounds facts_recorded_grounds(struct arena *arena, const struct json *body)
{
    const struct json *facts = json_get(body, "facts");
    struct grounds grounds = { .tool = json_get_cstr(body, "tool"),
                               .project = json_get_or(facts, "project", "/"),
                               .urls = json_to_strings(arena, json_get(body, "urls")),
                               .effects = recorded_effects(arena, facts) };
    if (json_get(facts, "run")) {
        struct authority *authority = ARENA_NEW(arena, struct authority);
        *authority = authority_from_json(arena, json_get(facts, "run"));
        grounds.authority = authority;
    }
    return grounds;
}
