#include "run/render.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/file.h"
#include "base/markdown.h"
#include "base/path.h"
#include "ci/excerpt.h"
#include "ledger/redact.h"

#define MAX_LISTED 200
#define FAILURE_BYTES (4 * KIB)

static struct str failure_excerpt(struct arena *arena, struct str output)
{
    return str_trim(output.len <= FAILURE_BYTES ? output : excerpt_of_output(arena, output, FAILURE_BYTES));
}

struct json *verification_brief(struct arena *arena, const struct json *verification)
{
    struct json *brief = json_copy(arena, verification);
    JSON_EACH (check, json_get(brief, "checks")) {
        if (equal(json_get_cstr(check, "status"), "passed"))
            json_remove(check, "output");
        else if (json_get(check, "output"))
            json_set_str(check, "output", failure_excerpt(arena, json_get_str(check, "output")));
    }
    LIST_EACH (name, LIST("changedPaths", "uncoveredPaths", "tests")) {
        struct json *list = json_get(brief, name);
        if (json_count(list) <= MAX_LISTED)
            continue;
        json_set_size(brief, format(arena, "%sLeftOut", name), list->count - MAX_LISTED);
        list->count = MAX_LISTED;
    }
    return brief;
}

const char *run_next_step(const struct run *run)
{
    if (run_finished(run))
        return "Nothing is left to do.";
    if (!equal(run->status, "running") && run->iteration >= run->max_iterations)
        return "Its attempts are used up: report to the owner, who can allow more with 'telos run extend'.";
    if (equal(run->status, "blocked"))
        return "Ask the user, then give the answer to 'telos run unblock'.";
    if (!equal(run->status, "running"))
        return "Begin the next attempt with 'telos run retry'.";
    if (run->mode == MODE_ANALYZE_AND_FIX && !run->diagnosis)
        return "Find the cause, and cite an evidence id in 'telos run note --kind diagnosis' before any "
               "edit.";
    return run_may_mutate(run) ? "Do the work, then 'telos verify --changed' and 'telos run record'."
                               : "Change nothing; then 'telos verify --changed' and 'telos run record'.";
}

static void add_latest_verification(const struct run *run, struct json *state)
{
    struct json *latest = json_set_object(state, "latestVerification");
    json_set_cstr(latest, "at", run->check.at);
    json_set(latest, "specHash", json_get(state, "specHash"));
    json_set_int(latest, "iteration", run->check.iteration);
    json_set(latest, "fingerprint", json_get(run->check.body, "fingerprint"));
    json_set(latest, "result", verification_brief(run->arena, json_get(run->check.body, "result")));
    json_set_cstr(latest, "evidence", run->check.id);
}

static const char *report_file(const struct run *run)
{
    return format(run->arena, EVALS_FOLDER "/%s/%" PRId64 ".md", run->slug, run->iteration);
}

struct json *run_state(const struct run *run)
{
    struct json *state = json_new_object(run->arena);
    const struct json *imported = json_get(run->open, "imported");
    json_set_cstr(state, "status", run->status);
    json_set_int(state, "maxIterations", run->max_iterations);
    json_set_int(state, "iteration", run->iteration);
    json_set(state, "startedAt", json_get(run->open, "startedAt"));
    json_set(state, "runId", json_get(run->open, "runId"));
    json_set(state, "specHash", json_path(run->open, "spec.hash"));
    json_set(state, "history", run->history);
    if (run->check.id)
        add_latest_verification(run, state);
    else if (run->entries.count == 1 && json_get(imported, "latestVerification"))
        json_set(state, "latestVerification", json_get(imported, "latestVerification"));
    json_set_cstr(state, "slug", run->slug);
    json_set_cstr(state, "session", run->session);
    json_set_cstr(state, "mode", mode_names[run->mode]);
    json_set_bool(state, "mayMutate", run_may_mutate(run));
    LIST_EACH (name, LIST("goal", "base", "allowed", "excluded", "parent"))
        if (json_cstr(json_get(run->open, name)) || json_count(json_get(run->open, name)))
            json_set(state, name, json_get(run->open, name));
    json_set_int(state, "actions", run->actions);
    json_set_int(state, "maxActions", run->max_actions);
    json_set(state, "criteria",
             run->verdict ? json_get(run->verdict, "criteria") : json_path(run->open, "spec.criteria"));
    if (run->verdict) {
        json_set(state, "tests", json_get(run->verdict, "tests"));
        json_set_cstr(state, "report", report_file(run));
    }
    if (run->question) {
        json_set(state, "question", json_get(run->question, "text"));
        json_set(state, "choices", json_get(run->question, "choices"));
    }
    if (imported) {
        json_set_bool(state, "imported", true);
        json_set(state, "importedReports", json_get(imported, "reports"));
    }
    json_set_cstr(state, "next", run_next_step(run));
    return redact_json(run->arena, state);
}

void render_list(struct buf *page, const char *title, const struct json *texts)
{
    buf_printf(page, "\n## %s\n\n%s", title, json_count(texts) ? "" : "- None\n");
    JSON_EACH (text, texts)
        buf_printf(page, "- %s\n", markdown_code(page->arena, json_cstr(text)));
}

/* A table of the named members of each item. */
static void render_table(struct buf *page, const char *title, const char *const *headings,
                         const char *const *members, const struct json *items)
{
    if (!json_count(items))
        return;
    buf_printf(page, "\n## %s\n\n| %s |\n|", title, list_join(page->arena, headings, " | "));
    LIST_EACH (heading, headings)
        buf_puts(page, " --- |");
    JSON_EACH (item, items) {
        buf_puts(page, "\n|");
        LIST_EACH (member, members) {
            const struct json *value = json_get(item, member);
            const char *text =
                json_is(value, JSON_INT) ? json_dump(page->arena, value, JSON_COMPACT).ptr : json_cstr(value);
            buf_printf(page, " %s |", markdown_escape(page->arena, text));
        }
    }
    buf_putc(page, '\n');
}

void render_findings(struct buf *page, const struct json *verification)
{
    render_table(page, "Objections", LIST("Rule", "Why"), LIST("rule", "message"),
                 json_get(verification, "objections"));
    render_table(page, "Checks", LIST("Kind", "Name", "Command", "Status", "Detail"),
                 LIST("kind", "name", "command", "status", "detail"), json_get(verification, "checks"));
    render_table(page, "Tests that changed", LIST("Path", "Change"), LIST("path", "change"),
                 json_get(verification, "tests"));
    if (json_count(json_get(verification, "uncoveredPaths")))
        render_list(page, "Paths that no module covers", json_get(verification, "uncoveredPaths"));
    if (json_count(json_get(verification, "warnings")))
        render_list(page, "Warnings", json_get(verification, "warnings"));
}

static void render_history(struct buf *page, const struct run *run)
{
    struct json *events = json_copy(run->arena, run->history);
    JSON_EACH (event, events)
        if (json_is(event, JSON_OBJECT) && !json_get(event, "summary"))
            json_set_cstr(event, "summary",
                          list_join(run->arena,
                                    json_to_strings(run->arena, json_get(event, "capabilities")).items,
                                    ", "));
    render_table(page, "History", LIST("Iteration", "Status", "Timestamp", "Detail"),
                 LIST("iteration", "status", "at", "summary"), events);
}

static struct str eval_report(const struct run *run, const struct run_entry *verdict)
{
    struct arena *arena = run->arena;
    struct json *result = json_new_object(arena);
    json_merge(result, json_get(run->check.body, "result"));
    json_set(result, "tests", json_get(verdict->body, "tests"));
    const char *const facts[][2] = {
        { "Slug", run->slug },
        { "Run ID", json_get_cstr(run->open, "runId") },
        { "Iteration", format(arena, "%" PRId64, run->iteration) },
        { "Status", json_get_cstr(verdict->body, "status") },
        { "Summary", json_get_cstr(verdict->body, "summary") },
        { "SPEC hash", json_cstr(json_path(run->open, "spec.hash")) },
        { "Worktree fingerprint", json_get_cstr(verdict->body, "fingerprint") },
        { "Verification", json_get_or(result, "status", "none") },
        { "Timestamp", verdict->at },
        { "Judged by", json_cstr(json_path(verdict->body, "by.who")) },
        { "Base", json_get_cstr(run->open, "base") },
        { "Ledger session", run->session },
    };
    struct buf page = { arena };
    buf_puts(&page, "# Telos Eval Report\n\n");
    for (size_t i = 0; i < ARRAY_SIZE(facts); i++)
        buf_printf(&page, "- %s: %s\n", facts[i][0], markdown_escape(arena, facts[i][1]));
    if (json_get_cstr(result, "error"))
        buf_printf(&page, "\n## Verification error\n\n%s\n",
                   markdown_escape(arena, json_get_cstr(result, "error")));
    render_list(&page, "Changed paths", json_get(result, "changedPaths"));
    render_list(&page, "Modules", json_get(result, "modules"));
    render_list(&page, "Commands", json_get(result, "commands"));
    render_list(&page, "Risks", json_get(result, "risks"));
    render_table(&page, "Criteria", LIST("Criterion", "Status", "Judged by", "Evidence"),
                 LIST("id", "status", "by", "evidence"), json_get(verdict->body, "criteria"));
    render_findings(&page, result);
    render_history(&page, run);
    return redact(arena, buf_str(&page));
}

const char *state_file(struct arena *arena, const char *root, const char *slug)
{
    return format(arena, "%s/" RUNS_FOLDER "/%s.json", root, slug);
}

/* A repository can hold links, and we write outside any sandbox. */
static bool make_own_folder(struct arena *arena, const char *folder, struct err *err)
{
    if (!equal(path_resolve(arena, NULL, folder), folder))
        return fail(err, ERR_DENIED, "%s is behind a link; make it a plain folder", folder);
    return folder_make(arena, folder, 0777, err);
}

static bool write_own_file(struct arena *arena, const char *path, struct str text, struct err *err)
{
    return make_own_folder(arena, path_parent(arena, path), err) &&
           file_write(arena, path, text, 0644, 0, err);
}

static bool archive(struct arena *arena, const char *root, const char *slug, const char *time,
                    struct err *err)
{
    const char *stamp =
        str_replace(arena, str_of(str_replace(arena, str_of(time), STR(":"), STR("-"))), STR("."), STR("-"));
    const char *from[] = { state_file(arena, root, slug),
                           format(arena, "%s/" EVALS_FOLDER "/%s", root, slug) };
    const char *to[2];
    int number = 0;
    do {
        to[0] = format(arena, "%s/" RUNS_FOLDER "/archive/%s-%s-%d.json", root, slug, stamp, number);
        to[1] = format(arena, "%s/" EVALS_FOLDER "/archive/%s-%s-%d", root, slug, stamp, number++);
    } while (file_exists(to[0]) || file_exists(to[1]));
    /* The reports of a slug named "archive" already lie in the archive. */
    for (size_t i = 0; i < (equal(slug, "archive") ? 1 : ARRAY_SIZE(from)); i++) {
        if (!file_exists(from[i]))
            continue;
        if (!make_own_folder(arena, path_parent(arena, to[i]), err))
            return false;
        if (rename(from[i], to[i]) != 0)
            return fail_errno(err, "cannot archive %s", from[i]);
    }
    return true;
}

bool render_run(const struct run *run, struct err *err)
{
    struct arena *arena = run->arena;
    const struct run_entry *last = &run->entries.items[run->entries.count - 1];
    const char *active = path_join(arena, run->root, ACTIVE_FILE);
    struct str line = str_of(format(arena, "%s\n", run->slug)), named;
    if (equal(last->verb, "run.open") &&
        !(archive(arena, run->root, run->slug, last->at, err) && write_own_file(arena, active, line, err)))
        return false;
    if (equal(last->verb, "run.verdict") &&
        !write_own_file(arena, path_join(arena, run->root, report_file(run)), eval_report(run, last), err))
        return false;
    if (!write_own_file(arena, state_file(arena, run->root, run->slug),
                        str_of(format(arena, "%s\n", json_dump(arena, run_state(run), JSON_PRETTY).ptr)),
                        err))
        return false;
    if (!equal(run->status, "superseded"))
        return true;
    if (file_read(arena, active, KIB, &named, NULL) && str_eq(named, line))
        unlink(active);
    return archive(arena, run->root, run->slug, last->at, err);
}
