#include "checks/output.h"

#include "base/text/utf8.h"
#include "checks/plain.h"
#include "checks/reader.h"
#include "checks/sieve.h"

#define MAX_FORMS 128
#define MAX_REPORTS_READ 200 /* each may cost REPORT_LINES; after them only summaries are read */

/* Words that may come from a tool that we do not know. "0 errors" and names such as -Werror are none. */
#define TROUBLE                                                                                              \
    "(?i)(?<!\\b0 |\\bno |[\\w./-])(?:\\w*errors?|fatal|fail(?:s|ed|ures?)?|traceback|panic|killed|aborted|" \
    "terminated|segmentation fault|not found|denied|exit(?:ed with)? (?:code|status) [1-9]\\d*)"             \
    "(?![\\w/-]|\\.\\w|[:=]? ?0\\b)"

struct catalogue {
    struct sieve sieve;
    const struct form *forms[MAX_FORMS];
    size_t count;
};

/* What the lines so far have said, apart from the failures in the report. */
struct progress {
    bool in_run;       /* a summary of tests is due */
    size_t after_pass; /* the line after the last word of success */
    size_t reports_read;
};

static struct catalogue *catalogue_new(struct arena *arena)
{
    static const struct form *const tables[] = { python_forms, javascript_forms, go_forms,   rust_forms,
                                                 jvm_forms,    native_forms,     other_forms };
    struct catalogue *catalogue = ARENA_NEW(arena, struct catalogue);
    for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
        for (const struct form *form = tables[i]; form->phrases; form++) {
            if (catalogue->count == MAX_FORMS)
                BUG("there are more forms than MAX_FORMS");
            sieve_add(&catalogue->sieve, form->phrases, (uint32_t)catalogue->count);
            catalogue->forms[catalogue->count++] = form;
        }
    }
    return catalogue;
}

static const struct form *form_of_line(struct reader *reader, const struct catalogue *catalogue)
{
    uint64_t candidates[MAX_FORMS / 64] = { 0 };
    struct str text = reader_text(reader, reader->at);
    SIEVE_EACH (phrase, at, &catalogue->sieve, text)
        candidates[phrase->value / 64] |= (uint64_t)1 << (phrase->value % 64);
    for (size_t word = 0; word < ARRAY_SIZE(candidates); word++) {
        for (uint64_t left = candidates[word]; left; left &= left - 1) {
            const struct form *form = catalogue->forms[64 * word + (size_t)__builtin_ctzll(left)];
            if (reader_finds(reader, reader->at, form->pattern))
                return form;
        }
    }
    return NULL;
}

static struct output_failure failure_from_groups(const struct reader *reader, const struct form *form)
{
    struct output_failure failure = { .kind = form->kind, .output_line = reader->at + 1 };
    for (unsigned i = 0; form->groups && form->groups[i]; i++) {
        if (form->groups[i] == 't')
            failure.test = reader_group(reader, i + 1);
        else if (form->groups[i] == 'f')
            failure.file = reader_group(reader, i + 1);
        else if (form->groups[i] == 'l')
            failure.line = reader_number(reader, i + 1);
        else
            failure.message = reader_group(reader, i + 1);
    }
    return failure;
}

/*
 * Tests that pass may print errors, and may have failed at a first try. Where the run's start is not known,
 * only what names no tool is put down to them.
 */
static void forgive_run(struct reader *reader, struct progress *progress)
{
    size_t kept = 0;
    VEC_EACH (failure, &reader->report.failures)
        if (failure->output_line <= reader->run_start ||
            (!progress->in_run && failure->kind != OUTPUT_OF_OTHER))
            reader->report.failures.items[kept++] = *failure;
    reader->report.failures.count = kept;
    progress->reports_read = kept;
}

static void take_summary(struct reader *reader, struct progress *progress, enum output_kind kind,
                         enum output_outcome outcome)
{
    reader->report.by_kind[kind] = MAX(reader->report.by_kind[kind], outcome);
    if (outcome != OUTPUT_FAILED)
        progress->after_pass = reader->at + 1;
    if (kind != OUTPUT_OF_TEST)
        return;
    if (outcome == OUTPUT_PASSED)
        forgive_run(reader, progress);
    progress->in_run = false;
    reader->run_start = reader->at + 1;
}

static void read_line(struct reader *reader, struct progress *progress, const struct form *form)
{
    if (form->says == SAYS_FAILURE && progress->reports_read >= MAX_REPORTS_READ)
        return;
    struct output_failure failure = failure_from_groups(reader, form);
    enum saying says = form->read ? form->read(reader, &failure) : form->says;
    if (says == SAYS_FAILED || says == SAYS_FAILURE)
        VEC_PUSH(reader->arena, &reader->report.failing_lines, failure.output_line);
    switch (says) {
    case SAYS_NOTHING:
        break;
    case SAYS_START:
        progress->in_run = true;
        reader->run_start = reader->at + 1;
        break;
    case SAYS_NONE_RAN:
        take_summary(reader, progress, failure.kind, OUTPUT_NONE_RAN);
        break;
    case SAYS_PASSED:
        take_summary(reader, progress, failure.kind, OUTPUT_PASSED);
        break;
    case SAYS_FAILED:
        take_summary(reader, progress, failure.kind, OUTPUT_FAILED);
        break;
    case SAYS_FAILURE:
        progress->reports_read++;
        reader_add(reader, &failure);
        break;
    }
}

static enum output_outcome conclude(struct reader *reader, const struct progress *progress)
{
    enum output_outcome *by_kind = reader->report.by_kind, greatest = OUTPUT_UNKNOWN;
    VEC_EACH (failure, &reader->report.failures)
        by_kind[failure->kind] = OUTPUT_FAILED;
    for (size_t kind = 0; kind < OUTPUT_KIND_COUNT; kind++)
        greatest = MAX(greatest, by_kind[kind]);
    if (progress->in_run && by_kind[OUTPUT_OF_TEST] != OUTPUT_FAILED)
        by_kind[OUTPUT_OF_TEST] = OUTPUT_UNKNOWN;
    if (greatest == OUTPUT_FAILED || greatest == OUTPUT_UNKNOWN)
        return greatest;
    if (progress->in_run)
        return OUTPUT_UNKNOWN;
    if (by_kind[OUTPUT_OF_TEST] == OUTPUT_NONE_RAN)
        return OUTPUT_NONE_RAN;
    struct span rest = { progress->after_pass, reader->count };
    return reader_seek(reader, rest, TROUBLE) < rest.end ? OUTPUT_UNKNOWN : greatest;
}

struct output_report output_read_lines(struct arena *arena, const struct str *lines, size_t count)
{
    struct reader reader = { arena, ARENA_ARRAY(arena, struct reader_line, count), count,
                             .regexes = { arena } };
    for (size_t i = 0; i < count; i++) {
        reader.lines[i].text = plain_without_label(lines[i]);
        go_unwrap_event(arena, &reader.lines[i]);
    }
    const struct catalogue *catalogue = catalogue_new(arena);
    struct progress progress = { 0 };
    for (; reader.at < count; reader.at++) {
        const struct form *form = form_of_line(&reader, catalogue);
        if (form)
            read_line(&reader, &progress, form);
    }
    reader.report.outcome = conclude(&reader, &progress);
    return reader.report;
}

struct output_report output_read(struct arena *arena, struct str output)
{
    VEC(struct str) lines = { 0 };
    for (struct str rest = utf8_skip_bom(output), line; str_next_line(&rest, &line);) {
        /* A terminal shows what follows the last carriage return. */
        while (str_ends(line, STR("\r")))
            line.len--;
        line = str_from(line, str_after_last(line, '\r'));
        if (str_contains(line, STR("\033"))) {
            struct buf plain = { arena };
            plain_add_line(&plain, line);
            line = buf_str(&plain);
        }
        VEC_PUSH(arena, &lines, line);
    }
    return output_read_lines(arena, lines.items, lines.count);
}

const char *output_outcome_name(enum output_outcome outcome)
{
    static const char *const names[] = { "unknown", "none_ran", "passed", "failed" };
    return names[outcome];
}

const char *output_kind_name(enum output_kind kind)
{
    static const char *const names[] = { "test", "compile", "link",  "configure", "type",
                                         "lint", "format",  "crash", "error" };
    return names[kind];
}
