#include "gate/authority.h"

#include "base/git.h"
#include "base/glob.h"
#include "base/path.h"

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

static bool covers(struct arena *arena, const struct json *run, const char *list, const char *path)
{
    return glob_covers_any(json_to_strings(arena, json_get(run, list)).items, path);
}

static bool is_outside(struct arena *arena, const struct json *run, const char *path)
{
    LIST_EACH (list, LIST("allowed", "narrowed"))
        if (json_count(json_get(run, list)) && !covers(arena, run, list, path))
            return true;
    return covers(arena, run, "excluded", path);
}

static struct map ignored_paths(struct arena *arena, const char *root, const struct json *changes)
{
    struct buf paths = { arena };
    struct map ignored = { arena };
    JSON_EACH (change, changes)
        buf_printf(&paths, "./%s%c./%s/%c", json_get_cstr(change, "path"), 0, json_get_cstr(change, "path"),
                   0);
    struct process git = git_process(arena, root, LIST("check-ignore", "-z", "--stdin"));
    struct process_result result;
    git.input = buf_str(&paths);
    if (paths.len && process_run(arena, &git, &result, NULL))
        for (struct str path; str_next(&result.out, '\0', &path);)
            map_add(&ignored, str_slice(path, 2, path.len - str_ends(path, STR("/"))));
    return ignored;
}

static bool is_tracked(struct arena *arena, const char *root, const char *path)
{
    return git_value(arena, root, LIST("--literal-pathspecs", "ls-files", "--", path)) != NULL;
}

/* Build output is no change, and removing a stray file is the way back inside the surface. */
static void mark_unversioned(struct arena *arena, const char *root, const struct json *outside)
{
    struct map ignored = ignored_paths(arena, root, outside);
    JSON_EACH (change, outside) {
        const char *path = json_get_cstr(change, "path");
        bool harmless = map_find(&ignored, str_of(path)) ||
                        (equal(json_get_cstr(change, "kind"), "delete") && !is_tracked(arena, root, path));
        json_set_bool(change, "unversioned", harmless);
        if (!harmless)
            return; /* one is enough to refuse */
    }
}

/* Telos's commands for runs, with at most a filter on their output. */
static bool is_own_step(const struct action *action, const struct effects *effects)
{
    bool own = effects->steps_run && effects->read_only && !effects->accesses.count;
    VEC_EACH (argv, &effects->commands)
        own = own && among(*argv->items, "telos cd echo true cat head tail grep jq");
    return own || action->kind == ACTION_BOOKKEEPING;
}

struct json *authority_facts(struct arena *arena, const struct action *action, const struct effects *effects)
{
    struct json *run = json_new_object(arena), *outside = json_new_array(arena);
    json_merge(run, action->authority);
    const char *root = json_get_or(run, "root", "/");
    bool fetches = action->kind == ACTION_FETCH;
    VEC_EACH (argv, &effects->commands)
        fetches = fetches || (among(*argv->items, "curl wget"));
    json_set_bool(run, "fetches", fetches);
    json_set_bool(run, "read_only",
                  among(action_kind_names[action->kind], "read fetch") ||
                      (action->kind == ACTION_SHELL && effects->read_only));
    json_set_bool(run, "own_step", is_own_step(action, effects));
    json_set_bool(run, "pinned_command",
                  action->kind == ACTION_SHELL &&
                      list_index(json_to_strings(arena, json_get(run, "commands")).items,
                                 str_dup(arena, str_trim(action->text))) >= 0);
    json_remove(run, "commands");

    struct json *changes = json_set_array(run, "changes");
    VEC_EACH (access, &effects->accesses) {
        const char *path = path_below(access->path, root);
        /* A folder is no change until it holds a file, so creations are left to the tree's comparison. */
        if (access->kind <= ACCESS_CREATE || !path || !*path || path_within(path, ".git"))
            continue;
        struct json *change = json_push_object(changes);
        json_set_cstr(change, "kind", access_names[access->kind]);
        json_set_cstr(change, "path", path);
        if (is_outside(arena, run, path) && !equal(path, json_get_cstr(run, "spec")))
            json_push(outside, change);
    }
    if (json_get_true(run, "may_mutate"))
        mark_unversioned(arena, root, outside);
    return run;
}

/* Why the mode refuses the action, or NULL. */
static const char *mode_objection(struct arena *arena, const struct json *run)
{
    const char *mode = json_get_or(run, "mode", ""), *status = json_get_or(run, "status", "");
    bool reads = json_get_true(run, "read_only");
    if (equal(mode, "report_only"))
        return "report_only uses no tools";
    if (equal(mode, "plan_only"))
        return reads && !json_get_true(run, "fetches") ? NULL : "plan_only only reads files";
    if (json_get_true(run, "may_mutate") || reads || json_get_true(run, "pinned_command"))
        return NULL;
    if (!equal(status, "running"))
        return format(arena, "the run is %s, and only a running one changes anything", status);
    return equal(mode, "analyze_only")
               ? "analyze_only reads, and runs the commands of project.yml as they are written"
               : "no fix precedes 'telos run note --kind diagnosis'";
}

static void decide_change(struct arena *arena, const struct json *run, const struct json *change,
                          struct ruling *ruling)
{
    const char *path = json_get_or(change, "path", ""), *kind = json_get_or(change, "kind", "");
    const char *spec = json_get_cstr(run, "spec"), *detail = format(arena, "%s %s", kind, path);
    if (equal(path, spec) && json_get_true(run, "keeps_contract"))
        return;
    bool pinned = covers(arena, run, "rendered", path);
    JSON_EACH (file, json_get(run, "pinned"))
        pinned = pinned || path_within(json_cstr(file), path);
    if (pinned)
        ruling_add(arena, ruling, &run_rules[RULE_PINNED], detail);
    else if (is_outside(arena, run, path) && json_is(json_get(change, "unversioned"), JSON_BOOL) &&
             !json_get_true(change, "unversioned"))
        ruling_add(arena, ruling, &run_rules[RULE_SURFACE], detail);
}

void authority_decide(struct arena *arena, const struct json *run, struct ruling *ruling)
{
    if (!run || json_get_true(run, "own_step"))
        return;
    const struct json *changes = json_get(run, "changes");
    bool only_ticks = json_get_true(run, "keeps_contract") && json_count(changes) == 1 &&
                      equal(json_get_cstr(json_at(changes, 0), "path"), json_get_cstr(run, "spec"));
    const char *objection = only_ticks ? NULL : mode_objection(arena, run);
    if (json_get_true(run, "spent"))
        ruling_add(arena, ruling, &run_rules[RULE_BUDGET], json_get_cstr(run, "slug"));
    if (objection)
        ruling_add(arena, ruling, &run_rules[RULE_MODE], objection);
    JSON_EACH (change, changes)
        decide_change(arena, run, change, ruling);
}
