#include "contract/run.h"

#include <inttypes.h>

#include "base/file.h"
#include "contract/trail.h"
#include "ledger/body.h"
#include "ledger/reader.h"
#include "ledger/state.h"
#include "ledger/verify.h"

#define SLUG_IN_SESSION 48
#define NUMBER_DIGITS 4

const char *const mode_names[] = { "report_only",     "plan_only", "analyze_only",
                                   "analyze_and_fix", "fix_only",  NULL };

const char *run_session_prefix(struct arena *arena, const char *root)
{
    return format(arena, "run-%.10s-", sha256_hex(arena, str_of(root)));
}

/* The name says whose run it is, so no index is needed to find one. */
static const char *slug_prefix(struct arena *arena, const char *root, const char *slug)
{
    if (strlen(slug) > SLUG_IN_SESSION)
        slug = format(arena, "%.*s_%.8s", SLUG_IN_SESSION, slug, sha256_hex(arena, str_of(slug)));
    return format(arena, "%s%s.", run_session_prefix(arena, root), slug);
}

/* The kept heads are listed, so that deleting a ledger makes its run unreadable instead of absent. */
bool run_sessions(struct arena *arena, const char *root, const char *slug, struct strings *sessions,
                  struct err *err)
{
    const char *prefix = slug ? slug_prefix(arena, root, slug) : run_session_prefix(arena, root);
    struct strings names = { 0 };
    if (!folder_list(arena, state_path(arena, "heads"), &names, err))
        return false;
    LIST_EACH (name, names.items)
        if (starts_with(name, prefix) && session_name_valid(name))
            strings_add(arena, sessions, name);
    return true;
}

const char *run_next_session(struct arena *arena, const char *root, const char *slug, const char *latest)
{
    const char *prefix = slug_prefix(arena, root, slug);
    int64_t number = 0;
    if (!latest || !str_to_int(str_of(latest + strlen(prefix)), &number))
        number = 0;
    return format(arena, "%s%0*" PRId64, prefix, NUMBER_DIGITS, number + 1);
}

static void add_event(struct run *run, const struct run_entry *entry, const char *status)
{
    struct json *event = json_push_object(run->history);
    json_set_int(event, "iteration", run->iteration);
    if (equal(status, "started")) {
        const struct json *capabilities = json_get(entry->body, "capabilities");
        json_set(event, "capabilities", capabilities ? capabilities : json_new_array(run->arena));
    }
    json_set_cstr(event, "status", status);
    json_set_optional(event, "summary", json_get_cstr(entry->body, "summary"));
    json_set_cstr(event, "at", entry->at);
    json_set(event, "by", json_path(entry->body, "by.who"));
}

static void apply_open(struct run *run, struct run_entry *entry)
{
    const struct json *imported = json_get(entry->body, "imported");
    run->open = entry->body;
    run->slug = json_get_or(run->open, "slug", "");
    run->root = json_get_or(run->open, "root", "");
    run->mode = (enum mode)MAX(list_index(mode_names, json_get_or(run->open, "mode", "")), 0);
    run->status = json_get_or(imported, "status", "running");
    run->iteration = json_get_int(run->open, "iteration", 1);
    run->max_iterations = json_get_int(run->open, "maxIterations", 1);
    run->max_actions = json_get_int(run->open, "maxActions", 0);
    run->actions = json_get_int(run->open, "actions", 0);
    run->diagnosis = json_get(run->open, "diagnosis");
    run->history = json_new_array(run->arena);
    JSON_EACH (event, json_get(imported, "history"))
        json_push(run->history, event);
    entry->at = json_get_or(run->open, "startedAt", entry->at);
    if (!imported)
        add_event(run, entry, "started");
}

static void apply_decision(struct run *run, const struct run_entry *entry)
{
    const char *status = json_get_or(entry->body, "status", "");
    if (among(status, "started unblocked")) {
        run->iteration++;
        run->status = "running";
        run->check = (struct run_entry){ 0 };
        run->question = run->verdict = NULL;
    } else if (equal(status, "superseded")) {
        run->status = status;
    } else if (equal(status, "extended")) {
        run->max_iterations = json_get_int(entry->body, "maxIterations", run->max_iterations);
        run->max_actions = json_get_int(entry->body, "maxActions", run->max_actions);
    }
    add_event(run, entry, status);
}

static void apply_note(struct run *run, const struct run_entry *entry)
{
    const char *kind = json_get_cstr(entry->body, "kind");
    if (equal(kind, "diagnosis"))
        run->diagnosis = entry->body;
    if (equal(kind, "question")) {
        run->question = entry->body;
        run->status = "blocked";
        add_event(run, entry, run->status);
    }
}

void run_apply(struct run *run, struct run_entry entry)
{
    if (equal(entry.verb, "run.open") == (run->open != NULL))
        return;
    if (!run->open) {
        apply_open(run, &entry);
    } else if (equal(entry.verb, "run.check")) {
        run->check = entry;
    } else if (equal(entry.verb, "run.note")) {
        apply_note(run, &entry);
    } else if (equal(entry.verb, "run.decision")) {
        apply_decision(run, &entry);
    } else if (equal(entry.verb, "run.verdict")) {
        run->verdict = entry.body;
        run->status = json_get_or(entry.receipt, "run_status", "blocked");
        add_event(run, &entry, equal(run->status, "complete") ? "approved" : run->status);
    }
    entry.iteration = run->iteration;
    VEC_PUSH(run->arena, &run->entries, entry);
}

static bool verify_chain(struct arena *arena, const char *session, struct err *err)
{
    struct json *report = json_new_object(arena);
    return ledger_verify_session(session, &(struct verify_options){ 0 }, report, err) &&
           (equal(json_get_cstr(report, "verdict"), "MATCH") ||
            fail(err, ERR_INPUT, "%s", json_get_or(report, "reason", "")));
}

struct run_entry run_entry_of(const struct json *receipt, struct json *body)
{
    return (struct run_entry){ .id = json_get_cstr(receipt, "receipt_id"),
                               .verb = json_get_cstr(receipt, "verb"),
                               .at = json_get_cstr(receipt, "ts"),
                               .receipt = receipt,
                               .body = body };
}

int64_t run_count_actions(struct reader *reader, int64_t inherited)
{
    reader->offset = reader->size;
    reader->query = (struct receipt_query){ .module = "action" };
    return json_get_int(reader_previous(reader), "count", inherited);
}

static struct json *all_but_actions(struct arena *arena, struct reader *reader)
{
    struct json *receipts = json_new_array(arena);
    reader->query = (struct receipt_query){ .module = "run" };
    for (const struct json *receipt; (receipt = reader_next(reader));)
        json_push(receipts, json_copy(arena, receipt));
    return receipts;
}

static bool read_entries(struct run *run, enum run_depth depth, struct err *err)
{
    AUTO(reader_close) struct reader reader = { .fd = -1 };
    if (!reader_open(&reader, run->session, err))
        return false;
    JSON_EACH (receipt, (depth == RUN_AUTHORITY ? trail_read : all_but_actions)(run->arena, &reader)) {
        struct run_entry entry = run_entry_of(receipt, NULL);
        bool wanted = depth != RUN_AUTHORITY || !equal(entry.verb, "run.verdict");
        if (wanted && json_get(receipt, "body_sha256") &&
            !receipt_body(run->arena, receipt, &entry.body, err))
            return false;
        run_apply(run, entry);
    }
    run->ledger_bytes = depth == RUN_AUTHORITY ? 0 : reader.size;
    run->actions = run_count_actions(&reader, run->actions);
    return true;
}

bool run_load(struct arena *arena, const char *session, enum run_depth depth, struct run *run,
              struct err *err)
{
    *run = (struct run){ arena, session };
    if (!file_exists(session_head_path(arena, session)))
        return true;
    return ((depth != RUN_WHOLE || verify_chain(arena, session, err)) && read_entries(run, depth, err)) ||
           fail_in(err,
                   "the record of %s cannot be trusted, and the owner can begin again with 'telos run start "
                   "--fresh'",
                   session);
}

bool run_finished(const struct run *run)
{
    return among(run->status, "complete superseded");
}

bool run_may_mutate(const struct run *run)
{
    return run->mode == MODE_FIX_ONLY || (run->mode == MODE_ANALYZE_AND_FIX && run->diagnosis);
}
