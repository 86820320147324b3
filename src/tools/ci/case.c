#include "tools/ci/case.h"

#include "base/text/regex.h"
#include "base/text/text.h"
#include "secrets/redact.h"
#include "tools/ci/excerpt.h"
#include "tools/ci/kinds.h"

#define STEP_BYTES 200
#define FIELD_BYTES 240
#define CHECKOUT_FOLDER                                                          \
    "^(?:\\./|/(?:(?:home|Users)/(?:runner/work|travis/build)|__w)/[^/]+/[^/]+/" \
    "|[A-Z]:\\\\a\\\\[^\\\\]+\\\\[^\\\\]+\\\\)"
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

static void set_field(struct json *failure, const char *name, struct str text)
{
    if (text.len)
        json_set_cstr(failure, name, text_shorten(failure->arena, redact(failure->arena, text), FIELD_BYTES));
}

static void add_failures(struct json *item, struct arena *arena, const struct build_log *log)
{
    struct regex *checkout = regex_literal(arena, CHECKOUT_FOLDER);
    struct json *failures = json_set_array(item, "failures");
    VEC_EACH (failure, &log->report.failures) {
        struct json *entry = json_push_object(failures);
        struct str file = str_of(failure->file);
        json_set_cstr(entry, "kind", output_kind_name(failure->kind));
        set_field(entry, "test", str_of(failure->test));
        set_field(entry, "file",
                  str_from(file, regex_find(checkout, file, 0) ? regex_group(checkout, 0).len : 0));
        if (failure->line)
            json_set_int(entry, "line", failure->line);
        set_field(entry, "message", str_of(failure->message));
        json_set_int(entry, "log_line",
                     (int64_t)log->lines.items[log->report_start + failure->output_line - 1].number);
    }
}

/* NULL if nothing in the log says that anything failed. */
static const char *kind_of(struct arena *arena, const struct build_log *log, const float *values)
{
    const struct output_report *report = &log->report;
    VEC_EACH (failure, &report->failures)
        if (failure->kind != OUTPUT_OF_OTHER)
            return output_kind_name(failure->kind);
    const char *kind = failure_kind_of_text(arena, excerpt_choose(arena, log, values, KIND_BUDGET).text);
    for (enum output_kind said = 0; !kind && said < OUTPUT_KIND_COUNT; said++)
        if (report->by_kind[said] == OUTPUT_FAILED)
            kind = output_kind_name(said);
    return kind;
}

static void add_evidence(struct json *item, struct arena *arena, const struct build_log *log,
                         const float *values, size_t budget)
{
    struct excerpt excerpt = excerpt_choose(arena, log, values, budget);
    if (log->first_exit && log->step.len && !json_get(item, "step"))
        json_set_cstr(
            item, "step",
            text_shorten(arena, redact(arena, (struct str){ log->step.ptr, log->step.len }), STEP_BYTES));
    json_set_str(item, "excerpt", excerpt.text);
    struct json *numbers = json_set_array(item, "excerpt_lines");
    VEC_EACH (number, &excerpt.numbers)
        json_push(numbers, json_new_int(item->arena, (int64_t)*number));
}

static void leave_open(struct json *item, enum output_outcome outcome)
{
    const char *note =
        "the log shows no failure, and neither a tool's word of success nor a CI job's clean end; "
        "for a local command, go by its exit status";
    if (outcome == OUTPUT_NONE_RAN)
        note = "no test ran: none was found, or all were skipped or filtered out";
    else if (outcome == OUTPUT_PASSED)
        note = "what the log shows passed, but the job's end is missing";
    case_conclude(item, VERDICT_UNVERIFIABLE, outcome == OUTPUT_NONE_RAN ? "none_ran" : "unknown");
    json_set_cstr(item, "note", note);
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
    /* A CI job's log without its end may lack a later step's failure. */
    bool is_local = !conclusion && !log->first_exit && !log->step_line;
    if (is_local && log->report.outcome == OUTPUT_PASSED) {
        case_conclude(item, VERDICT_MATCH, "passed");
        return;
    }
    add_failures(item, &scratch, log);
    const float *values = log_judge(&scratch, log);
    const char *kind = kind_of(&scratch, log, values);
    if (log->timed_out || equal(conclusion, "timed_out"))
        case_conclude(item, VERDICT_DRIFT, "timeout");
    else if (conclusion ? equal(conclusion, "cancelled") : log->cancelled)
        case_conclude(item, VERDICT_UNVERIFIABLE, "cancelled");
    else if (conclusion || log->first_exit || (kind && log->report.outcome != OUTPUT_PASSED))
        case_conclude(item, VERDICT_DRIFT, kind ? kind : "step");
    else
        leave_open(item, log->report.outcome);
    add_evidence(item, &scratch, log, values, budget);
}
