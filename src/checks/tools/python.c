/* pytest, unittest, mypy, Pyright, Ruff, Flake8 and Black. */
#include "checks/reader.h"

#define PYTEST_SECTION_END "^(?:_+ (?!_ ).*[^_ ].* _+|=+ .+ =+|-+ Captured .+ -+)$"
/* The last line of a session, which has these words among its counts. */
#define PYTEST_SUMMARY(words)                                             \
    "^(?:=+ )?(?=\\d+ |no )(?=.*(?:" words                                \
    "))(?:no tests ran|\\d+ [a-z ]+(?:, \\d+ [a-z ]+)*) in [\\d.]+(?:s| " \
    "seconds)\\b"

static enum saying read_pytest_section(struct reader *reader, struct output_failure *failure)
{
    struct span section = reader_below(reader, PYTEST_SECTION_END);
    if (reader_seek(reader, section, "^E  +(.+)") == section.end)
        return SAYS_NOTHING; /* a test that passed can have a section too */
    failure->message = reader_group(reader, 1);
    reader_locate(reader, section, failure);
    return SAYS_FAILURE;
}

/* A section is headed by the test's name with dots, or by the file that could not be imported. */
static struct output_failure *section_of(struct reader *reader, const struct output_failure *failure)
{
    const char *heading = failure->test
                              ? str_replace(reader->arena, str_of(failure->test), STR("::"), STR("."))
                              : failure->file;
    struct output_failure *namesake = NULL;
    VEC_EACH (known, &reader->report.failures) {
        if (!equal(known->test, heading) && !(failure->test && equal(known->test, failure->test)))
            continue;
        if (ends_with(known->file, failure->file))
            return known;
        namesake = namesake ? namesake : known;
    }
    return namesake;
}

/* The summary has the test's id, and its section the line and the whole message. */
static enum saying read_pytest_summary_line(struct reader *reader, struct output_failure *failure)
{
    struct output_failure *section = section_of(reader, failure);
    if (section) {
        section->test = failure->test;
        failure->file = section->file ? section->file : failure->file;
        failure->line = section->line;
        failure->message = section->message;
    }
    return SAYS_FAILURE;
}

static enum saying read_unittest_report(struct reader *reader, struct output_failure *failure)
{
    struct span report = reader_below(reader, "^(?:={20,}|Ran \\d+ tests? in .*)$");
    reader_locate(reader, report, failure);
    struct span trace = { reader_seek(reader, report, "^Traceback") + 1, report.end };
    if (reader_seek(reader, trace, "^([\\w.]+(?::.*)?)$") < trace.end)
        failure->message = reader_group(reader, 1);
    return SAYS_FAILURE;
}

static enum saying read_unittest_summary(struct reader *reader, struct output_failure *failure)
{
    (void)failure;
    int64_t ran = reader_number(reader, 1);
    size_t verdict = reader->at + 2;
    if (reader_finds(reader, verdict, "^FAILED \\("))
        return SAYS_FAILED;
    if (!reader_finds(reader, verdict, "^(?:OK|NO TESTS RAN)(?: \\((?:skipped=(\\d+))?.*\\))?$"))
        return SAYS_NOTHING;
    return ran > reader_number(reader, 1) ? SAYS_PASSED : SAYS_NONE_RAN;
}

/* Ruff's full form has the message first, and the place on the next line. */
static enum saying read_ruff_heading(struct reader *reader, struct output_failure *failure)
{
    if (reader_finds(reader, reader->at - 1, "^unformatted: (.+)"))
        failure->kind = OUTPUT_OF_FORMAT;
    else if (!reader_finds(reader, reader->at - 1, "^((?:[A-Z]+\\d+|(?!warning|error|info)[a-z-]+:) .+)"))
        return SAYS_NOTHING;
    failure->message = reader_group(reader, 1);
    failure->output_line--;
    return SAYS_FAILURE;
}

const struct form python_forms[] = {
    { " test session starts ", SAYS_START, OUTPUT_OF_TEST, "^=+ test session starts =+$" },
    { "____|_ test|_ ERROR", SAYS_FAILURE, OUTPUT_OF_TEST,
      "^_+ (?:ERROR (?:at \\w+ of|collecting) )?(?!_ )(\\S.*?) _+$", "t", read_pytest_section },
    /* A dash in the brackets of a parameter does not start the message. */
    { "FAILED|ERROR ", SAYS_FAILURE, OUTPUT_OF_TEST,
      "^(?:FAILED|ERROR|SUBFAILED[[(].*?[])]) (\\S+?)::([^\\s[]+(?:\\[.*?\\])?)(?: - (.*))?$", "ftm",
      read_pytest_summary_line },
    { "ERROR ", SAYS_FAILURE, OUTPUT_OF_TEST, "^ERROR (\\S+\\.py)(?: - (.*))?$", "fm",
      read_pytest_summary_line },
    { "FAIL Required test coverage|Interrupt", SAYS_FAILED, OUTPUT_OF_TEST,
      "^(?:FAIL Required test coverage|!+ (?:KeyboardInterrupt|Interrupted))" },
    { " failed| error", SAYS_FAILED, OUTPUT_OF_TEST, PYTEST_SUMMARY("\\d (?:subtests? )?failed|\\d error") },
    { " passed| xpassed| xfailed", SAYS_PASSED, OUTPUT_OF_TEST, PYTEST_SUMMARY("\\d x?passed|\\d xfailed") },
    { " skipped| deselected|no tests ran|warning in |warnings in ", SAYS_NONE_RAN, OUTPUT_OF_TEST,
      PYTEST_SUMMARY("skipped|deselected|no tests ran|\\d warnings? in") },

    { "FAIL: |ERROR: ", SAYS_FAILURE, OUTPUT_OF_TEST, "^(?:FAIL|ERROR): (\\w+ \\([\\w.]+\\).*)", "t",
      read_unittest_report },
    { " test in | tests in ", SAYS_PASSED, OUTPUT_OF_TEST, "^Ran (\\d+) tests? in [\\d.]+s$",
      .read = read_unittest_summary },

    { " error: ", SAYS_FAILURE, OUTPUT_OF_TYPE, "^\\s*(\\S+\\.pyi?):(\\d+)(?::\\d+)*(?::| -) error: (.*)",
      "flm" },
    { " source file", SAYS_FAILED, OUTPUT_OF_TYPE, "^Found " SOME " errors? in \\d+ files? \\(" },
    { "Success: no issues|0 errors, ", SAYS_PASSED, OUTPUT_OF_TYPE,
      "^(?:Success: no issues found in |0 errors, \\d+ warnings?, \\d+ (?:information|note))" },

    { ".py:|.pyi:|.pyx:", SAYS_FAILURE, OUTPUT_OF_LINT,
      "^" FILE_NAME ":(\\d+):\\d+: ((?:[A-Z]{1,5}\\d{3,4}:?|invalid-syntax:) .*)", "flm" },
    { ".py:|.pyi:", SAYS_FAILURE, OUTPUT_OF_LINT, "^ *--> (\\S+\\.pyi?):(\\d+)", "fl", read_ruff_heading },
    { "Found ", SAYS_PASSED, OUTPUT_OF_LINT, "^Found \\d+ errors? \\(\\d+ fixed, 0 remaining\\)" },
    { "Found ", SAYS_FAILED, OUTPUT_OF_LINT, "^Found " SOME " errors? \\(\\d+ fixed, " },
    { "fixable with ", SAYS_FAILED, OUTPUT_OF_LINT, "^\\[\\*\\] \\d+ fixable with " },
    { "All checks passed!", SAYS_PASSED, OUTPUT_OF_LINT, "^All checks passed!$" },
    { "would reformat", SAYS_FAILURE, OUTPUT_OF_FORMAT, "^[Ww]ould reformat:? " FILE_NAME "$", "f" },
    { "would be reformatted", SAYS_FAILED, OUTPUT_OF_FORMAT, "^\\d+ files? would be reformatted" },
    { "already formatted|left unchanged", SAYS_PASSED, OUTPUT_OF_FORMAT,
      "^\\d+ files? (?:already formatted|would be left unchanged)" },
    { "Fatal Python error", SAYS_FAILURE, OUTPUT_OF_CRASH, "(Fatal Python error: .+)", "m" },
    { 0 },
};
