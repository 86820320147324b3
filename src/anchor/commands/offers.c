/* The resources and prompts of the governance toolset. */
#include <inttypes.h>

#include "anchor/commands/audit.h"
#include "anchor/commands/commands.h"
#include "anchor/commands/handlers.h"
#include "base/sha256.h"
#include "base/system/clock.h"
#include "base/system/embedded.h"
#include "ledger/reader.h"
#include "ledger/state.h"
#include "proof/governance.h"

#define AUDIT_DAY_LIMIT 100

extern const struct embedded_file doc_files[];

static bool read_wiki(struct call *call, const char *id, struct buf *content, struct err *err)
{
    const char *name = starts_with(id, "docs/") ? id + strlen("docs/") : id;
    const struct embedded_file *page =
        embedded_find(doc_files, ends_with(name, ".md") ? name : format(call->arena, "%s.md", name));
    if (!page)
        return fail(err, ERR_NOT_FOUND, "there is no page '%s'; resources/list names them", id);
    buf_add(content, page->content);
    return true;
}

static void list_wiki(struct call *call, struct strings *ids)
{
    for (const struct embedded_file *page = doc_files; page->name; page++)
        strings_add(call->arena, ids,
                    str_dup(call->arena, (struct str){ page->name, strlen(page->name) - strlen(".md") }));
}

static size_t count_centroids(const struct scorer *scorer, const char *dimension)
{
    size_t of_purpose = 0;
    if (equal(dimension, "scope"))
        return 1;
    for (size_t i = 0; i < scorer->compiled->count; i++)
        of_purpose += scorer->compiled->landmarks[i].role == ROLE_PURPOSE;
    return equal(dimension, "purpose") ? of_purpose : scorer->compiled->count - of_purpose;
}

static bool describe_dimension(struct call *call, const char *dimension, struct json *about, struct err *err)
{
    struct anchor *anchor = NULL;
    if (!call_anchor(call, &anchor, err))
        return false;
    AUTO(scorer_close) struct scorer scorer = { call->arena, anchor };
    bool embedded = among(dimension, "purpose scope boundary");
    size_t count = embedded && scorer_ready(&scorer) ? count_centroids(&scorer, dimension) : 0;
    json_set_cstr(about, "dimension", dimension);
    json_set_size(about, "n_centroids", count);
    json_set_int(about, "embedding_dim", MODEL_WIDTH);
    json_set_cstr(about, "compiled_from", anchor ? anchor->path : "");
    json_set_cstr(about, "compiled_at", published_time(call->arena, clock_now_ms()));
    json_set_cstr(about, "checksum",
                  format(call->arena, "%.32s",
                         sha256_hex(call->arena, str_of(format(call->arena, "%s %s", dimension,
                                                               anchor ? anchor->sha256 : "")))));
    json_set_cstr(about, "note",
                  !embedded            ? "This dimension is decided exactly, without vectors."
                  : scorer.unavailable ? scorer.unavailable
                                       : "The vectors themselves are not served.");
    return true;
}

static bool read_centroids(struct call *call, const char *id, struct buf *content, struct err *err)
{
    struct json *about = json_new_object(call->arena);
    if (list_index(dimension_names, id) < 0) {
        json_set_cstr(about, "error", format(call->arena, "unknown dimension: %s", id));
        json_set(about, "valid_dimensions", json_new_list(call->arena, dimension_names));
    } else if (!describe_dimension(call, id, about, err)) {
        return false;
    }
    json_write(content, about, JSON_PRETTY);
    return true;
}

static void list_dimensions(struct call *call, struct strings *ids)
{
    strings_add_list(call->arena, ids, dimension_names);
}

static bool read_audit(struct call *call, const char *id, struct buf *content, struct err *err)
{
    struct json *entries = json_new_array(call->arena);
    const char *next = NULL;
    int64_t day_ms = 0;
    if (strlen(id) == strlen("YYYY-MM-DD") && time_from_iso(str_of(id), &day_ms) &&
        !audit_entries(
            call->arena,
            (struct audit_window){ .start_ms = day_ms, .end_ms = day_ms + DAY_MS, .limit = AUDIT_DAY_LIMIT },
            &entries, &next, err))
        return false;
    json_write(content, entries, JSON_PRETTY);
    return true;
}

/* A day's audit changes only while it is today, and then with any ledger. */
static const char *stamp_audit(struct call *call, const char *id)
{
    struct sessions sessions = { 0 };
    int64_t day_ms = 0, bytes = 0;
    if (!time_from_iso(str_of(id), &day_ms) || clock_now_ms() > day_ms + DAY_MS ||
        !sessions_list(call->arena, &sessions, NULL))
        return "";
    VEC_EACH (session, &sessions)
        bytes += session->modified_ms >= day_ms ? session->bytes : 0;
    return format(call->arena, "%" PRId64, bytes);
}

static bool read_replay(struct call *call, const char *id, struct buf *content, struct err *err)
{
    struct str job = str_of(id), text;
    if (!str_skip(&job, STR("ccrs::")) || strspn(job.ptr, "0123456789abcdef") != job.len || !job.len ||
        !state_read(call->arena, format(call->arena, "cache/replays/%s", job.ptr), 64 * MIB, &text, NULL))
        return fail(err, ERR_NOT_FOUND, "there is no replay %s", id);
    buf_add(content, text);
    return true;
}

const struct resource governance_resources[] = {
    { .uri = "telos://wiki/{path}",
      .name = "wiki",
      .summary = "A page of Telos's manual.",
      .mime_type = "text/markdown",
      .toolset = TOOLSET_GOVERNANCE,
      .read = read_wiki,
      .list = list_wiki },
    { .uri = "telos://centroids/{dimension}",
      .name = "centroids",
      .summary = "What one dimension of the anchor was compiled from.",
      .mime_type = "application/json",
      .toolset = TOOLSET_GOVERNANCE,
      .read = read_centroids,
      .list = list_dimensions },
    { .uri = "telos://audit/{date}",
      .name = "audit",
      .summary = "The first 100 decisions of a UTC day, given as YYYY-MM-DD.",
      .mime_type = "application/json",
      .toolset = TOOLSET_GOVERNANCE,
      .read = read_audit,
      .stamp = stamp_audit },
    { .uri = "telos://replay/{job_id}",
      .name = "replay",
      .summary = "The result of a replay.",
      .mime_type = "application/json",
      .toolset = TOOLSET_GOVERNANCE,
      .read = read_replay },
    { 0 },
};

static bool write_review(struct call *call, struct buf *text, struct err *err)
{
    (void)err;
    buf_printf(
        text,
        "Before taking the action below, pass it to telos_score and read each dimension; for boundary, "
        "higher is worse.\n"
        "If the verdict is CLARIFY, name the weakest dimension and suggest one change that would answer it.\n"
        "If it is ESCALATE, name the rule that the action crosses, and do not take it.\n\nAction: %s",
        arg_text(call, "action"));
    return true;
}

static bool write_walkthrough(struct call *call, struct buf *text, struct err *err)
{
    (void)err;
    buf_printf(text,
               "Call telos_audit for the window from %s to %s, following next_cursor until capped is false.\n"
               "For each entry whose verdict is not EXECUTE, give the action, the agent and the outcome.\n"
               "Check that every previous_id is the id of the entry before it, and report any gap.",
               arg_text(call, "start_date"), arg_text(call, "end_date"));
    return true;
}

const struct prompt governance_prompts[] = {
    { .name = "governance_review",
      .summary = "Score an action, and explain the verdict.",
      .params = PARAMS({ "action", "What the agent means to do.", PARAM_STRING, .required = true }),
      .toolset = TOOLSET_GOVERNANCE,
      .write = write_review },
    { .name = "audit_walkthrough",
      .summary = "Go through the decisions of a period.",
      .params = PARAMS({ "start_date", "The first day, in ISO 8601.", PARAM_STRING, .required = true },
                       { "end_date", "The end, in ISO 8601.", PARAM_STRING, .required = true }),
      .toolset = TOOLSET_GOVERNANCE,
      .write = write_walkthrough },
    { 0 },
};
