#include "run/watch.h"

#include "base/file.h"
#include "base/glob.h"
#include "base/path.h"
#include "gate/policy.h"
#include "ledger/reader.h"
#include "ledger/state.h"
#include "run/binding.h"
#include "run/project.h"
#include "run/spec_edit.h"
#include "run/state.h"
#include "run/trail.h"

static bool load_bound(struct arena *arena, const char *session, struct run *run)
{
    const char *name = bound_run(arena, session);
    *run = (struct run){ arena };
    if (!name)
        return true;
    if (!run_load(arena, name, RUN_AUTHORITY, run, NULL))
        return false;
    if (!run->open || run_finished(run)) {
        binding_drop(arena, session);
        run->open = NULL;
    }
    return true;
}

static struct json *authority_of(const struct run *run, const struct action *action)
{
    struct arena *arena = run->arena;
    struct json *authority = json_new_object(arena);
    const char *spec = json_cstr(json_path(run->open, "spec.path"));
    json_set_cstr(authority, "slug", run->slug);
    json_set_cstr(authority, "root", run->root);
    json_set_cstr(authority, "mode", mode_names[run->mode]);
    json_set_cstr(authority, "status", run->status);
    json_set_bool(authority, "may_mutate", run_may_mutate(run) && equal(run->status, "running"));
    json_set_bool(authority, "spent", run->actions >= run->max_actions);
    LIST_EACH (name, LIST("allowed", "excluded", "commands"))
        json_set(authority, name, json_get(run->open, name));
    json_set(authority, "narrowed", json_get(run->diagnosis, "paths"));
    json_set(authority, "pinned", json_new_list(arena, LIST(PROJECT_FILE, spec)));
    json_set(authority, "rendered", json_new_list(arena, runtime_entries));
    json_set_cstr(authority, "spec", spec);
    /* A shell command's writes cannot be foreseen. */
    if (spec && action->kind != ACTION_SHELL && strstr(action_subject(arena, action), path_name(spec)))
        json_set_bool(authority, "keeps_contract",
                      edit_keeps_contract(arena, path_join(arena, run->root, spec),
                                          json_cstr(json_path(run->open, "spec.contract")), action->input));
    return authority;
}

void watch_before(struct arena *arena, struct action *action, struct run *run)
{
    if (!load_bound(arena, action->session, run)) {
        *run = (struct run){ arena, .root = action->project, .status = "unreadable",
                             .mode = MODE_ANALYZE_ONLY, .max_actions = 1 };
        action->authority = authority_of(run, action);
    } else if (run->open) {
        action->authority = authority_of(run, action);
    }
}

static const char *started_name(const struct json *argv)
{
    for (size_t i = 0; i < json_count(argv); i++) {
        const char *word = json_str(json_at(argv, i)).ptr;
        if (among(word, "--spec --goal"))
            return json_cstr(json_at(argv, i + 1));
        if (starts_with(word, "--spec=") || starts_with(word, "--goal="))
            return strchr(word, '=') + 1;
    }
    return NULL;
}

static bool claim_start(struct arena *arena, const struct action *action, const struct json *facts,
                        struct err *err)
{
    if (ends_with(action->tool, "telos_run_start"))
        return claim_leave(arena, action->session, action->cwd,
                           json_get_or(action->input, "spec", json_get_cstr(action->input, "goal")), err);
    JSON_EACH (argv, json_get(facts, "commands")) {
        if (!equal(json_cstr(json_at(argv, 0)), "telos") || !equal(json_cstr(json_at(argv, 1)), "run") ||
            !equal(json_cstr(json_at(argv, 2)), "start"))
            continue;
        const char *name = started_name(argv);
        return claim_leave(arena, action->session, action->cwd, name && !strchr(name, '$') ? name : NULL,
                           err);
    }
    return true;
}

static bool count_action(const struct run *run, const struct action *action, bool observes, bool allowed,
                         struct err *err)
{
    struct arena *arena = run->arena;
    AUTO(session_close) struct session session = { .fd = -1 };
    AUTO(reader_close) struct reader reader = { .fd = -1 };
    if (!session_open(arena, run->session, &session, err) || !reader_open(&reader, run->session, err))
        return false;

    struct json *fields = json_new_object(arena), *body = json_new_object(arena);
    json_set_cstr(fields, "origin", "observed");
    json_set_int(fields, "iteration", run->iteration);
    trail_mark(&reader, fields);
    json_set_int(fields, "count", run_count_actions(&reader, run->actions) + 1);
    json_set_bool(fields, "observes", observes);
    json_set_cstr(fields, "host_session", action->session);
    json_set_cstr(body, "subject", action_subject(arena, action));
    struct receipt receipt = action_receipt(arena, action);
    receipt.verb = format(arena, "action.%s", action_kind_names[action->kind]);
    receipt.status = allowed ? STATUS_APPROVED : STATUS_REFUSED;
    receipt.fields = fields;
    receipt.body = body;
    return session_append(&session, &receipt, NULL, err);
}

bool watch_after(struct arena *arena, const struct action *action, const struct run *run,
                 const struct json *facts, enum decision decision, struct err *err)
{
    bool allowed = decision == DECISION_ALLOW;
    if (decision != DECISION_DENY && !claim_start(arena, action, facts, err))
        return false;
    const struct json *seen = json_get(facts, "run");
    if (!run->open || json_get_true(seen, "own_step") || json_get_true(seen, "spent"))
        return true;
    bool observes = allowed && (json_get_true(seen, "read_only") || json_get_true(seen, "pinned_command"));
    return count_action(run, action, observes, allowed, err);
}

/* An agent is right to stop at a question, a doubt or its limit. */
const char *watch_stop(struct arena *arena, const char *session)
{
    struct run run;
    if (!load_bound(arena, session, &run) || !run.open)
        return NULL;
    if (!equal(run.status, "running") &&
        !(equal(run.status, "rejected") && run.iteration < run.max_iterations))
        return NULL;
    VEC_EACH (entry, &run.entries)
        if (equal(entry->verb, "run.stop") && entry->iteration == run.iteration)
            return NULL;
    struct json *fields = json_new_object(arena);
    json_set_cstr(fields, "origin", "observed");
    json_set_int(fields, "iteration", run.iteration);
    if (!ledger_append(arena, run.session,
                       &(struct receipt){ "run.stop", .reason = "UNVERIFIED", .status = STATUS_NEEDS_HUMAN,
                                          .fields = fields },
                       NULL, NULL))
        return NULL;
    return format(arena,
                  "You are finishing unverified: the Telos run %s is not approved. %s Or tell the user "
                  "plainly that the work is not verified.",
                  run.slug, run_next_step(&run));
}

static const char *edit_in_module(struct arena *arena, const struct action *action,
                                  const struct project *project)
{
    LIST_EACH (path, action_paths(arena, action).items)
        VEC_EACH (module, &project->modules)
            if (*path != '/' && !starts_with(path, ".telos/") && glob_match_any(module->paths.items, path))
                return format(arena, "%s is in the module %s", path, module->name);
    return NULL;
}

const char *watch_edit(struct arena *arena, const struct action *action)
{
    struct policy policy;
    struct project project;
    bool edits = action->kind >= ACTION_WRITE && action->kind <= ACTION_DELETE;
    if (!edits || bound_run(arena, action->session) || !policy_load(arena, action->project, &policy, NULL) ||
        !policy_flag(&policy, "runs.spec_first", false) ||
        !project_read(arena, action->project, &project, NULL))
        return NULL;
    const char *edit = edit_in_module(arena, action, &project);
    if (!edit ||
        !state_write(arena, format(arena, "runs/warned/%s", action->session), STR(""), WRITE_EXCLUSIVE, NULL))
        return NULL;
    return format(arena, "spec-first: %s, and no run covers this work. Start one with 'telos run start'.",
                  edit);
}
