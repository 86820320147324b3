#include "gate/undo/commands.h"

#include <inttypes.h>

#include "base/call.h"
#include "base/clock.h"
#include "base/path.h"
#include "base/text.h"
#include "gate/undo/restore.h"
#include "gate/undo/store.h"
#include "ledger/log.h"
#include "ledger/reader.h"

#define MAX_LISTED_FILES 200
#define MAX_SHOWN_FILES 20

struct candidate {
    const char *id;
    bool destructive, undone, is_undo;
};

struct candidates {
    VEC_FIELDS(struct candidate);
};

/* The acts of this project, or of the session, newest first. */
static bool find_candidates(struct call *call, struct candidates *candidates, struct err *err)
{
    const char *session = arg_text(call, "session"), *wanted = arg_text(call, "id");
    struct strings ids = { 0 };
    struct map undone = { call->arena };
    if ((session && !session_find(call->arena, session, &session, err)) ||
        !store_list(call->arena, &ids, err))
        return false;
    LIST_EACH (id, ids.items) {
        AUTO(arena_release) struct arena scratch = { 0 };
        struct json *manifest = NULL;
        if ((wanted && !starts_with(id, wanted)) || !store_manifest(&scratch, id, &manifest, NULL))
            continue;
        const char *undoes = json_get_cstr(manifest, "undoes");
        if (undoes && !map_find(&undone, str_of(id)))
            map_add(&undone, str_of(str_dup(call->arena, str_of(undoes))));
        bool belongs = session ? equal(session, json_get_cstr(manifest, "session_id"))
                               : path_within(json_get_cstr(manifest, "project"), call_project_root(call));
        if (wanted || (belongs && json_count(json_get(manifest, "entries"))))
            VEC_PUSH(call->arena, candidates,
                     (struct candidate){ .id = id,
                                         .destructive = json_get_true(manifest, "destructive"),
                                         .undone = map_find(&undone, str_of(id)),
                                         .is_undo = undoes });
    }
    if (wanted && candidates->count != 1)
        return fail(err, ERR_NOT_FOUND, "%s saved %s; 'telos undo --list' shows what was",
                    candidates->count ? "more than one such receipt" : "no such receipt",
                    candidates->count ? "files" : "anything");
    return true;
}

static void describe_act(struct call *call, const struct restoration *plan, struct json *into)
{
    static const char *const states[] = { "intact", "restore", "changed" };
    json_set_cstr(into, "receipt_id", plan->id);
    LIST_EACH (name, LIST("at", "session_id", "project", "destructive", "not_saved"))
        json_set(into, name, json_get(plan->manifest, name));
    json_set_str(into, "subject", json_get_str(log_entry(call->arena, plan->receipt), "subject"));
    json_set_size(into, "to_restore", plan->to_restore);
    json_set_size(into, "changed", plan->changed);
    struct json *files = json_set_array(into, "files");
    VEC_EACH (step, &plan->steps) {
        const char *relative = path_below(step->name, json_get_cstr(plan->manifest, "project"));
        if (step->state == STEP_INTACT || files->count == MAX_LISTED_FILES)
            continue;
        struct json *file = json_push_object(files);
        json_set_cstr(file, "path", relative && *relative ? relative : step->name);
        json_set_cstr(file, "state", states[step->state]);
    }
}

static bool list_acts(struct call *call, const struct candidates *candidates, struct err *err)
{
    struct json *acts = json_set_array(call->result, "acts");
    json_set_bool(call->result, "truncated", (int64_t)candidates->count > arg_int(call, "limit"));
    for (size_t i = 0; i < MIN(candidates->count, (size_t)arg_int(call, "limit")); i++) {
        struct restoration plan;
        if (!restoration_plan(call->arena, candidates->items[i].id, &plan, err))
            return false;
        describe_act(call, &plan, json_push_object(acts));
        json_set_bool(json_at(acts, i), "undone", candidates->items[i].undone);
    }
    return true;
}

/* Edits count only where nothing was destroyed. An act that never ran, or was put right, is passed over. */
static bool choose(struct call *call, const struct candidates *candidates, struct restoration *plan,
                   struct err *err)
{
    bool any_destructive = false;
    if (arg_given(call, "id"))
        return restoration_plan(call->arena, candidates->items->id, plan, err);
    VEC_EACH (candidate, candidates)
        any_destructive = any_destructive || candidate->destructive;
    VEC_EACH (candidate, candidates) {
        if (candidate->undone || candidate->is_undo || candidate->destructive != any_destructive)
            continue;
        if (!restoration_plan(call->arena, candidate->id, plan, err))
            return false;
        if (plan->to_restore + plan->changed)
            return true;
    }
    return fail(err, ERR_NOT_FOUND,
                "nothing to undo in %s; 'telos undo --list' shows what was saved, edits included",
                arg_given(call, "session") ? "that session" : call_project_root(call));
}

static bool refuse_changed(struct call *call, const struct restoration *plan, struct err *err)
{
    struct buf names = { call->arena };
    size_t count = 0;
    VEC_EACH (step, &plan->steps)
        if (step->state == STEP_CHANGED && count++ < MAX_SHOWN_FILES)
            buf_printf(&names, "  %s\n", text_visible(call->arena, str_of(step->name)));
    return fail(err, ERR_DENIED,
                "nothing was restored, because %s changed since:\n%s'telos undo %s --force' restores anyway, "
                "and saves what it overwrites",
                text_count(call->arena, (int64_t)count, "item"), buf_cstr(&names), plan->id);
}

static bool undo_run(struct call *call, struct err *err)
{
    struct candidates candidates = { 0 };
    struct restoration plan;
    const char *undo_id = NULL;
    if (!find_candidates(call, &candidates, err))
        return false;
    if (arg_flag(call, "list"))
        return list_acts(call, &candidates, err);
    if (!choose(call, &candidates, &plan, err))
        return false;
    describe_act(call, &plan, call->result);
    json_set_bool(call->result, "dry_run", arg_flag(call, "dry_run"));
    if (arg_flag(call, "dry_run") || !(plan.to_restore + plan.changed))
        return true;
    if (plan.changed && !arg_flag(call, "force"))
        return refuse_changed(call, &plan, err);
    if (!restoration_apply(call->arena, &plan, call->session, &undo_id, err))
        return false;
    json_set_cstr(call->result, "undo_receipt_id", undo_id);
    return true;
}

static void show_act_line(const struct json *act, struct screen *screen)
{
    struct arena *arena = screen->text.arena;
    screen_add(screen, STYLE_ACCENT, "%.10s  ", json_get_or(act, "receipt_id", ""));
    screen_add(screen, STYLE_DIM, "%s  ", time_to_local(arena, time_at(act, "at")));
    screen_add(screen, STYLE_PLAIN, "%s", text_shorten(arena, json_get_str(act, "subject"), 100));
}

static void undo_show(const struct json *result, struct screen *screen)
{
    struct arena *arena = screen->text.arena;
    JSON_EACH (act, json_get(result, "acts")) {
        int64_t differing = json_get_int(act, "to_restore", 0) + json_get_int(act, "changed", 0);
        show_act_line(act, screen);
        screen_line(screen, STYLE_DIM, "  (%s)",
                    json_get_true(act, "undone") ? "undone"
                    : differing                  ? text_count(arena, differing, "path")
                                                 : "intact");
    }
    if (json_get(result, "acts")) {
        if (!json_count(json_get(result, "acts")) || json_get_true(result, "truncated"))
            screen_line(screen, STYLE_DIM,
                        json_get_true(result, "truncated") ? "There is more: raise --limit."
                                                           : "Nothing is saved here.");
        return;
    }
    int64_t total = json_get_int(result, "to_restore", 0) + json_get_int(result, "changed", 0);
    screen_add(screen, STYLE_BOLD, "%s %s from ",
               json_get_true(result, "dry_run") ? "Would restore" : "Restored",
               text_count(arena, total, "path"));
    show_act_line(result, screen);
    screen_break(screen);
    for (size_t i = 0; i < MIN(json_count(json_get(result, "files")), MAX_SHOWN_FILES); i++) {
        const struct json *file = json_at(json_get(result, "files"), i);
        screen_line(screen, STYLE_PLAIN, "  %s%s", json_get_or(file, "path", ""),
                    equal(json_get_cstr(file, "state"), "changed") ? "  (changed since)" : "");
    }
    if (total > MAX_SHOWN_FILES)
        screen_line(screen, STYLE_DIM, "  and %" PRId64 " more", total - MAX_SHOWN_FILES);
    JSON_EACH (path, json_get(result, "not_saved"))
        screen_line(screen, STYLE_WARN, "  %s was too large to save, or unreadable", json_cstr(path));
}

static bool gc_run(struct call *call, struct err *err)
{
    struct policy policy;
    struct collection result;
    if (!policy_load(call->arena, NULL, &policy, err) ||
        !store_collect(call->arena, &policy, 0, arg_flag(call, "dry_run"), &result, err))
        return false;
    json_set_bool(call->result, "dry_run", arg_flag(call, "dry_run"));
    json_set_int(call->result, "removed", result.removed);
    json_set_int(call->result, "freed_bytes", result.freed_bytes);
    json_set_int(call->result, "kept", result.kept);
    json_set_int(call->result, "kept_bytes", result.kept_bytes);
    json_set_int(call->result, "sole_bytes", result.sole_bytes);
    json_set_int(call->result, "max_bytes", policy.undo_max_bytes);
    return true;
}

static const char *size_at(const struct json *result, const char *key)
{
    return text_bytes(result->arena, (uint64_t)json_get_int(result, key, 0));
}

static void gc_show(const struct json *result, struct screen *screen)
{
    struct arena *arena = screen->text.arena;
    screen_field(screen, json_get_true(result, "dry_run") ? "would remove" : "removed", "%s, %s",
                 text_count(arena, json_get_int(result, "removed", 0), "act"),
                 size_at(result, "freed_bytes"));
    screen_field(screen, "kept", "%s, %s of %s", text_count(arena, json_get_int(result, "kept", 0), "act"),
                 size_at(result, "kept_bytes"), size_at(result, "max_bytes"));
    screen_field(screen, "sole copies", "%s, each kept for 30 days", size_at(result, "sole_bytes"));
}

const struct command undo_commands[] = {
    {
        .name = "undo",
        .summary = "Restore what this project's last destructive act destroyed.",
        .details = "A second undo goes one act further back. An edit is undone by its receipt's id. What an "
                   "undo overwrites is saved too.",
        .example = "telos undo --list",
        .schema = "telos.undo/v1",
        .params = PARAMS(
            { "id", "The receipt of the act, or the start of its id.", PARAM_STRING, .positional = true },
            { "list", "List the saved acts instead.", PARAM_BOOL },
            { "session", "Choose among this session's acts, in any project.", PARAM_STRING },
            { "dry_run", "Say what would be restored.", PARAM_BOOL },
            { "force", "Also restore files that changed since.", PARAM_BOOL, .cli_only = true,
              .owner_only = true },
            { "limit", "List at most this many.", PARAM_INT, .fallback = "20", .min = 1, .max = 100000 }),
        .job = JOB_GATE,
        .effect = EFFECT_RUNS,
        .run = undo_run,
        .show = undo_show,
    },
    {
        .name = "gc",
        .summary = "Shrink the undo store to the size and age that policy sets.",
        .details = "This also happens by itself, once a day and when the store is full.",
        .example = "telos gc --dry-run",
        .schema = "telos.gc/v1",
        .params = PARAMS({ "dry_run", "Say what would be removed.", PARAM_BOOL }),
        .job = JOB_RECORD,
        .effect = EFFECT_RUNS,
        .run = gc_run,
        .show = gc_show,
    },
    { 0 },
};
