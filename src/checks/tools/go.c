/* `go test`, also with -v and -json, and Go's compiler. */
#include "checks/reader.h"
#include "formats/json.h"

#define LOGGED "^\\s+(\\S+\\.go):(\\d+):(?: (.*))?$"
#define VERDICT "^\\s*--- (?:FAIL|PASS|SKIP): "

void go_unwrap_event(struct arena *arena, struct reader_line *line)
{
    if (!str_starts(line->text, STR("{\"")) || !str_contains(line->text, STR("\"Action\":\"")))
        return;
    AUTO(arena_release) struct arena scratch = { 0 };
    struct json *event = NULL;
    if (!json_parse(&scratch, line->text, &event, NULL))
        return;
    struct str output = json_get_str(event, "Output"), text = { 0 };
    str_next_line(&output, &text);
    line->text = (struct str){ str_dup(arena, text), text.len };
    line->test = json_get(event, "Test") ? str_dup(arena, json_get_str(event, "Test")) : NULL;
}

/*
 * t.Log and t.Error print alike. The last line is taken, since t.Fatal always is the last, and a log leads up
 * to an error more often than it follows one.
 */
static void take_logged(struct reader *reader, size_t index, struct output_failure *failure)
{
    if (!reader_finds(reader, index, LOGGED))
        return;
    failure->file = reader_group(reader, 1);
    failure->line = reader_number(reader, 2);
    failure->message = reader_group(reader, 3);
    /* testify starts on the next line, with a table. */
    struct span table = { index + 1, MIN(index + 8, reader->count) };
    if (!failure->message && reader_seek(reader, table, "^\\s+Error:\\s+(.+)") < table.end)
        failure->message = reader_group(reader, 1);
}

/* With -v a test's lines come before its verdict, and those of parallel tests take turns. */
static void read_verbose_lines(struct reader *reader, struct output_failure *failure)
{
    const char *speaker = NULL;
    for (size_t i = MAX(reader->run_start, reader->at - MIN(reader->at, REPORT_LINES)); i < reader->at; i++) {
        if (reader_finds(reader, i, "^=== (?:RUN|CONT|NAME) +(\\S*)"))
            speaker = reader_group(reader, 1);
        else if (equal(reader->lines[i].test ? reader->lines[i].test : speaker, failure->test))
            take_logged(reader, i, failure);
    }
}

static void read_panic(struct reader *reader, size_t index, struct output_failure *failure)
{
    *failure = (struct output_failure){ failure->kind, failure->test, .output_line = failure->output_line };
    failure->message = str_dup(reader->arena, reader_text(reader, index));
    struct span trace = { index, reader_below(reader, "^(?:FAIL|exit status)").end };
    reader_locate(reader, trace, failure);
}

static bool has_failed_subtest(struct reader *reader, const char *test)
{
    const char *prefix = format(reader->arena, "%s/", test);
    VEC_EACH (known, &reader->report.failures)
        if (starts_with(known->test, prefix))
            return true;
    struct span below = reader_below(reader, "^\\S");
    for (size_t i = below.first; i < below.end; i++)
        if (reader_finds(reader, i, "^\\s+--- FAIL: (\\S+)") && starts_with(reader_group(reader, 1), prefix))
            return true;
    return false;
}

static enum saying read_test_report(struct reader *reader, struct output_failure *failure)
{
    read_verbose_lines(reader, failure);
    struct span below = reader_below(reader, VERDICT "|^\\S");
    for (size_t i = below.first; i < below.end; i++)
        if (!reader->lines[i].test || equal(reader->lines[i].test, failure->test))
            take_logged(reader, i, failure);
    if (reader_finds(reader, below.end, "^panic: "))
        read_panic(reader, below.end, failure);
    return !failure->message && has_failed_subtest(reader, failure->test) ? SAYS_NOTHING : SAYS_FAILURE;
}

/* A panic outside any test, or the end of the time allowed. */
static enum saying read_lone_panic(struct reader *reader, struct output_failure *failure)
{
    const struct output_failure *last = VEC_LAST(&reader->report.failures);
    if (last && equal(last->message, failure->message))
        return SAYS_NOTHING;
    read_panic(reader, reader->at, failure);
    return SAYS_FAILURE;
}

/* Only -v shows that every test was skipped. */
static enum saying read_package_pass(struct reader *reader, struct output_failure *failure)
{
    (void)failure;
    struct span run = { reader->run_start, reader->at };
    bool all_skipped = reader_seek(reader, run, "^--- SKIP: ") < run.end &&
                       reader_seek(reader, run, "^--- PASS: ") == run.end;
    return all_skipped ? SAYS_NONE_RAN : SAYS_PASSED;
}

const struct form go_forms[] = {
    { "--- FAIL: ", SAYS_FAILURE, OUTPUT_OF_TEST, "^\\s*--- FAIL: (\\S+)", "t", read_test_report },
    { "panic: ", SAYS_FAILURE, OUTPUT_OF_CRASH, "^(panic: .+)", "m", read_lone_panic },
    { "[no test", SAYS_NONE_RAN, OUTPUT_OF_TEST,
      "^(?:ok|\\?) *\\s\\S+\\s.*\\[no test(?:s to run| files)\\]" },
    { "ok  ", SAYS_PASSED, OUTPUT_OF_TEST, "^ok  \\s*\\S+\\s+(?:[\\d.]+s|\\(cached\\))",
      .read = read_package_pass },
    { "FAIL", SAYS_FAILED, OUTPUT_OF_TEST, "^FAIL(?:$|\\s+\\S+\\s+(?:[\\d.]+s$|\\[\\w+ failed\\]))" },
    { ".go:", SAYS_FAILURE, OUTPUT_OF_LINT, "^(\\S+\\.go):(\\d+):\\d+: (.+ \\([a-z]+\\))$", "flm" },
    { ".go:", SAYS_FAILURE, OUTPUT_OF_COMPILE, "^(?:vet: )?(\\S+\\.go):(\\d+):\\d+: (.+)", "flm" },
    { 0 },
};
