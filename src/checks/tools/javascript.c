/* Jest, Vitest, Mocha, `node --test` and other TAP, tsc, ESLint and Prettier. */
#include "checks/reader.h"

#define MOCHA_HEADING "^  \\d+\\) (\\S.*?)(:)?$"
#define SCRIPT_FILE "\\S+\\.[cm]?[jt]sx?"

static enum saying read_jest_report(struct reader *reader, struct output_failure *failure)
{
    struct span report = reader_below(reader, "^\\s*● |^ ?(?:FAIL|PASS) |^Test Suites: ");
    failure->message = reader_message(reader, report);
    if (equal(failure->test, "Test suite failed to run")) {
        failure->test = NULL;
        if (reader_finds(reader, reader->at - 1, "^ ?FAIL .*?(" SCRIPT_FILE ")"))
            failure->file = reader_group(reader, 1);
    }
    reader_locate(reader, report, failure);
    return SAYS_FAILURE;
}

static enum saying read_vitest_report(struct reader *reader, struct output_failure *failure)
{
    struct span report = reader_below(reader, "^⎯⎯");
    /* Tests that failed in the same way are listed together above one report. */
    report.first = reader_seek(reader, report, "^(?!\\s*FAIL )");
    failure->message = reader_message(reader, report);
    reader_locate(reader, report, failure);
    return SAYS_FAILURE;
}

/* The title runs over a line for each suite, and ends in a colon. */
static void add_mocha_report(struct reader *reader, struct span report)
{
    struct output_failure failure = { OUTPUT_OF_TEST, .output_line = report.first + 1 };
    struct strings names = { 0 };
    for (bool ended = false; !ended && report.first < report.end; report.first++) {
        if (!reader_finds(reader, report.first, names.count ? "^\\s+(\\S.*?)(:)?$" : MOCHA_HEADING))
            break;
        strings_add(reader->arena, &names, reader_group(reader, 1));
        ended = reader_group(reader, 2);
    }
    failure.test = list_join(reader->arena, names.items, " ");
    failure.message = reader_message(reader, report);
    reader_locate(reader, report, &failure);
    reader_add(reader, &failure);
}

static enum saying read_mocha_reports(struct reader *reader, struct output_failure *failure)
{
    (void)failure;
    struct span rest = reader_below(reader, "^\\s*\\d+ (?:passing|failing)");
    for (rest.first = reader_seek(reader, rest, MOCHA_HEADING); rest.first < rest.end;) {
        size_t next = reader_seek(reader, (struct span){ rest.first + 1, rest.end }, MOCHA_HEADING);
        add_mocha_report(reader, (struct span){ rest.first, next });
        rest.first = next;
    }
    return SAYS_FAILED;
}

static enum saying read_node_report(struct reader *reader, struct output_failure *failure)
{
    struct span report = reader_below(reader, "^\\s*(?:(?:✖|✔|▶|ℹ|﹣) |test at )");
    failure->message = reader_message(reader, report);
    if (!failure->message)
        return SAYS_NOTHING; /* a suite, or a test whose report comes at the end */
    if (reader_finds(reader, reader->at - 1, "^test at (\\S+):(\\d+):\\d+$")) {
        failure->file = reader_group(reader, 1);
        failure->line = reader_number(reader, 2);
    }
    reader_locate(reader, report, failure);
    return SAYS_FAILURE;
}

/* Node 20 reports a failure as it happens, and again at the end with its file. Only the second is kept. */
static enum saying drop_early_node_reports(struct reader *reader, struct output_failure *failure)
{
    (void)failure;
    size_t kept = 0;
    VEC_EACH (known, &reader->report.failures)
        if (!reader_finds(reader, known->output_line - 1, "^\\s*✖ ") ||
            reader_finds(reader, known->output_line - 2, "^test at "))
            reader->report.failures.items[kept++] = *known;
    reader->report.failures.count = kept;
    return SAYS_FAILED;
}

static enum saying read_tap_report(struct reader *reader, struct output_failure *failure)
{
    struct span report = reader_below(reader, "^\\s*(?:\\.\\.\\.$|(?:not )?ok \\d|1\\.\\.\\d)");
    if (reader_seek(reader, report, "failureType: 'subtestsFailed'") < report.end)
        return SAYS_NOTHING;
    size_t error = reader_seek(reader, report, "^\\s*(?:error|message): (?:[|>]-?|(['\"]?)(.*)\\1)$");
    if (error < report.end)
        failure->message = reader_group(reader, 2);
    if (error < report.end && !failure->message)
        failure->message = reader_message(reader, (struct span){ error + 1, report.end });
    size_t location = reader_seek(reader, report, "^\\s*location: '(.+):(\\d+):\\d+'");
    if (location < report.end) {
        failure->file = reader_group(reader, 1);
        failure->line = reader_number(reader, 2);
        report.first = location + 1;
    }
    reader_locate(reader, report, failure);
    return SAYS_FAILURE;
}

/* From version 22 on, a file in which no test matched the name counts as one test that passed. */
static enum saying read_node_passes(struct reader *reader, struct output_failure *failure)
{
    (void)failure;
    int64_t passes = reader_number(reader, 1);
    if (reader_finds(reader, reader->at + 1, " fail " SOME) ||
        reader_finds(reader, reader->at + 2, " cancelled " SOME))
        return SAYS_FAILED;
    for (size_t i = reader->run_start; i < reader->at; i++)
        passes -=
            reader_finds(reader, i, "^(?:✔ " SCRIPT_FILE " \\([\\d.]+ms\\)|ok \\d+ - " SCRIPT_FILE ")$");
    return passes > 0 ? SAYS_PASSED : SAYS_NONE_RAN;
}

/* ESLint heads the faults of a file with its name. */
static enum saying read_eslint_heading(struct reader *reader, struct output_failure *failure)
{
    if (reader_finds(reader, reader_above(reader, "^\\S").first - 1, "^(\\S.*)"))
        failure->file = reader_group(reader, 1);
    return SAYS_FAILURE;
}

const struct form javascript_forms[] = {
    { "● ", SAYS_FAILURE, OUTPUT_OF_TEST, "^  ● (?!Console$|.*Warning:?$)(.+)", "t", read_jest_report },
    { "Test Suites: |Tests: |coverage threshold", SAYS_FAILED, OUTPUT_OF_TEST,
      "^(?:Test(?:s| Suites): +" SOME " failed|Jest: .*coverage threshold)" },
    { "Tests: ", SAYS_PASSED, OUTPUT_OF_TEST, "^Tests: .*\\b" SOME " passed, \\d+ total" },
    { "Tests: |No tests found, |No test files found, ", SAYS_NONE_RAN, OUTPUT_OF_TEST,
      "^(?:Tests: +(?:\\d+ (?:skipped|todo), )*\\d+ total|No test(?:s| files) found, exiting)" },

    { " RUN  v", SAYS_START, OUTPUT_OF_TEST, "^\\s+RUN  v\\d" },
    { "FAIL ", SAYS_FAILURE, OUTPUT_OF_TEST, "^\\s*FAIL +(?:\\S+ +)?" FILE_NAME " (?:> (.+)|\\[ .+ \\])$",
      "ft", read_vitest_report },
    { "Test Files  |Tests  |Errors  |Coverage for ", SAYS_FAILED, OUTPUT_OF_TEST,
      "^(?: +(?:Test Files|Tests|Errors)  " SOME " (?:failed|error)|ERROR: Coverage for .* does not meet)" },
    { "Tests  ", SAYS_PASSED, OUTPUT_OF_TEST, "^ +Tests  " SOME " passed" },
    { "Tests  ", SAYS_NONE_RAN, OUTPUT_OF_TEST, "^ +Tests  (?:\\d+ (?:skipped|todo)|no tests)" },

    { " failing", SAYS_FAILED, OUTPUT_OF_TEST, "^  " SOME " failing$", .read = read_mocha_reports },
    { " passing", SAYS_PASSED, OUTPUT_OF_TEST, "^  " SOME " passing \\(" },
    { " passing", SAYS_NONE_RAN, OUTPUT_OF_TEST, "^  0 passing \\(" },

    { "✖ ", SAYS_FAILURE, OUTPUT_OF_TEST, "^\\s*✖ (.+) \\([\\d.]+ms\\)$", "t", read_node_report },
    { "✖ failing tests:", SAYS_FAILED, OUTPUT_OF_TEST, "^✖ failing tests:$",
      .read = drop_early_node_reports },
    { "not ok ", SAYS_FAILURE, OUTPUT_OF_TEST, "^\\s*not ok \\d+ (?:- )?(?!.*# (?i:todo))(.+)", "t",
      read_tap_report },
    { " pass ", SAYS_PASSED, OUTPUT_OF_TEST, "^(?:#|ℹ) pass +(\\d+)$", .read = read_node_passes },
    { " fail ", SAYS_FAILED, OUTPUT_OF_TEST, "^(?:#|ℹ) fail +" SOME "$" },

    { "error TS", SAYS_FAILURE, OUTPUT_OF_TYPE,
      "^\\s*(?:(\\S.*?)[(:](\\d+)[,:]\\d+(?:\\):| -) )?error (TS\\d+: .*)", "flm" },
    { "Found ", SAYS_FAILED, OUTPUT_OF_TYPE, "^Found " SOME " errors? in " },
    { "  error  ", SAYS_FAILURE, OUTPUT_OF_LINT, "^\\s+(\\d+):\\d+\\s+error\\s+(.+)", "lm",
      read_eslint_heading },
    { "✖ |ESLint found too many", SAYS_FAILED, OUTPUT_OF_LINT,
      "^(?:✖ \\d+ problems? \\(" SOME " error|ESLint found too many warnings)" },
    { "✖ ", SAYS_PASSED, OUTPUT_OF_LINT, "^✖ \\d+ problems? \\(0 errors" },
    { "[warn] ", SAYS_FAILURE, OUTPUT_OF_FORMAT, "^\\[warn\\] " FILE_NAME "$", "f" },
    { "All matched files use", SAYS_PASSED, OUTPUT_OF_FORMAT, "^All matched files use Prettier" },
    { "Node.js v", SAYS_FAILED, OUTPUT_OF_OTHER, "^Node\\.js v\\d+\\.\\d+\\.\\d+$" },
    { 0 },
};
