#include "ci/case.h"

#include "base/text.h"
#include "ci/excerpt.h"
#include "ci/failures.h"
#include "ledger/redact.h"

#define STEP_BYTES 200
#define KIND_BUDGET 2000 /* the kind does not depend on the caller's budget */

void case_conclude(struct json *item, enum verdict verdict, const char *kind)
{
    json_set_verdict(item, verdict);
    json_set_cstr(item, "kind", kind);
    json_set_bool(item, "blocking_failure", verdict == VERDICT_DRIFT);
    if (verdict == VERDICT_DRIFT || equal(kind, "cancelled"))
        json_set_cstr(item, "fix", failure_fix(kind));
}

/* Whether the service's own last words are there, so that no failure can have been cut off. */
static bool ends_cleanly(const struct build_log *log)
{
    VEC_EACH (line, &log->lines) {
        struct str text = log_text(log, line);
        if (str_starts(text, STR("Cleaning up orphan processes")) ||
            str_starts(text, STR("Done. Your build exited with 0")))
            return true;
    }
    return false;
}

static const char *kind_of(struct arena *arena, const struct build_log *log, const float *chances,
                           const struct json *failures)
{
    JSON_EACH (failure, failures)
        if (!equal(json_get_cstr(failure, "kind"), "error"))
            return json_get_cstr(failure, "kind");
    const char *kind = failure_kind_of_text(arena, excerpt_choose(arena, log, chances, KIND_BUDGET).text);
    return kind || !json_count(failures) ? kind : "error";
}

static void add_evidence(struct json *item, struct arena *arena, const struct build_log *log,
                         const float *chances, size_t budget)
{
    struct excerpt excerpt = excerpt_choose(arena, log, chances, budget);
    if (log->first_exit && log->step.len && !json_get(item, "step"))
        json_set_cstr(
            item, "step",
            text_shorten(arena, redact(arena, (struct str){ log->step.ptr, log->step.len }), STEP_BYTES));
    json_set_str(item, "excerpt", excerpt.text);
    struct json *numbers = json_set_array(item, "excerpt_lines");
    VEC_EACH (number, &excerpt.numbers)
        json_push(numbers, json_new_int(item->arena, (int64_t)*number));
}

void case_describe(struct json *item, const struct build_log *log, const char *conclusion, size_t budget)
{
    AUTO(arena_release) struct arena scratch = { 0 };
    json_set_int(item, "log_lines", (int64_t)log->line_count);
    json_set(item, "warnings", json_new_list(item->arena, log->warnings.items));
    if (!log->first_exit && (conclusion ? equal(conclusion, "success") : ends_cleanly(log))) {
        case_conclude(item, VERDICT_MATCH, "passed");
        return;
    }
    const float *chances = log_judge(&scratch, log);
    const struct json *failures = json_set(item, "failures", failures_find(item->arena, log, chances));
    const char *kind = kind_of(item->arena, log, chances, failures);
    if (log->timed_out || equal(conclusion, "timed_out"))
        case_conclude(item, VERDICT_DRIFT, "timeout");
    else if (conclusion ? equal(conclusion, "cancelled") : log->cancelled)
        case_conclude(item, VERDICT_UNVERIFIABLE, "cancelled");
    else if (conclusion || log->first_exit || kind)
        case_conclude(item, VERDICT_DRIFT, kind ? kind : "step");
    else {
        case_conclude(item, VERDICT_UNVERIFIABLE, "unknown");
        json_set_cstr(item, "note",
                      "the log shows neither a failure nor a CI job's clean end; for a local command, go by "
                      "its exit status");
    }
    add_evidence(item, &scratch, log, chances, budget);
}
