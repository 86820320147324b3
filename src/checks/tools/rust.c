/* Cargo's tests, nextest, rustc, Clippy and rustfmt. */
#include "checks/reader.h"

#define PANIC "^\\s*thread '.+?' (?:\\(\\d+\\) )?panicked at (?:'(.*)', )?" FILE_NAME ":(\\d+)"

static enum saying read_test_output(struct reader *reader, struct output_failure *failure)
{
    struct span output = reader_below(reader, "^(?:---- .+ stdout ----|failures:|successes:)$");
    size_t panic = reader_seek(reader, output, PANIC);
    if (panic < output.end) {
        failure->message = reader_group(reader, 1);
        failure->file = reader_group(reader, 2);
        failure->line = reader_number(reader, 3);
        output.first = panic + 1;
    } else {
        output.first = reader_seek(reader, output, "^(?:Error|error.*?|note): ");
    }
    if (output.first == output.end && !failure->file)
        return SAYS_NOTHING; /* --show-output lists the tests that passed in the same way */
    if (!failure->message)
        failure->message = reader_message(reader, output);
    return SAYS_FAILURE;
}

/* With --nocapture, and under nextest, no heading comes before a panic. */
static enum saying read_panic(struct reader *reader, struct output_failure *failure)
{
    if (!failure->message)
        failure->message = reader_message(reader, reader_below(reader, "^\\s*$|^test "));
    if (equal(failure->test, "main") || equal(failure->test, "<unnamed>")) {
        failure->test = NULL;
        failure->kind = OUTPUT_OF_OTHER;
    }
    return SAYS_FAILURE;
}

/* Many programs print "error: ". It is a compiler's if an arrow to the place follows. */
static enum saying read_diagnostic(struct reader *reader, struct output_failure *failure)
{
    if (!reader_finds(reader, reader->at + 1, "^\\s*--> (\\S.*?):(\\d+)")) {
        failure->kind = OUTPUT_OF_OTHER;
        return SAYS_FAILURE;
    }
    failure->file = reader_group(reader, 1);
    failure->line = reader_number(reader, 2);
    struct span notes = reader_below(reader, "^$");
    if (reader_seek(reader, notes, "rust-clippy|clippy::") < notes.end)
        failure->kind = OUTPUT_OF_LINT;
    return SAYS_FAILURE;
}

const struct form rust_forms[] = {
    { "running ", SAYS_START, OUTPUT_OF_TEST, "^running \\d+ tests?$" },
    { "... FAILED", SAYS_FAILURE, OUTPUT_OF_TEST, "^test (.+?)(?: - should panic)? \\.\\.\\. FAILED", "t" },
    { " stdout ----", SAYS_FAILURE, OUTPUT_OF_TEST, "^---- (.+) stdout ----$", "t", read_test_output },
    { " panicked at ", SAYS_FAILURE, OUTPUT_OF_TEST,
      "^\\s*thread '(.+?)' (?:\\(\\d+\\) )?panicked at (?:'(.*)', )?" FILE_NAME ":(\\d+)", "tmfl",
      read_panic },
    { "FAIL [", SAYS_FAILURE, OUTPUT_OF_TEST, "^\\s+FAIL \\[ *[\\d.]+s\\] (?:\\(.*?\\) )?(?:\\S+ )?(\\S+)$",
      "t" },
    { "test result: |error: test | tests run: | test run: ", SAYS_FAILED, OUTPUT_OF_TEST,
      "^(?:test result: FAILED|error: test (?:run )?failed|\\s+Summary \\[.* " SOME
      " (?:failed|timed out))" },
    { "test result: | tests run: | test run: ", SAYS_PASSED, OUTPUT_OF_TEST,
      "^(?:test result: ok\\.|\\s+Summary \\[.* run:) " SOME " passed" },
    { "test result: ", SAYS_NONE_RAN, OUTPUT_OF_TEST, "^test result: ok\\. 0 passed" },
    { "error: could not compile|error: aborting", SAYS_FAILED, OUTPUT_OF_COMPILE,
      "^error: (?:could not compile|aborting due to)" },
    { "error: |error[", SAYS_FAILURE, OUTPUT_OF_COMPILE, "^error(?:\\[[\\w-]+\\])?: (?!process didn)(.+)",
      "m", read_diagnostic },
    /* Tests are built in their own profile, and are still to come. */
    { "Finished ", SAYS_PASSED, OUTPUT_OF_COMPILE, "^\\s+Finished (?!`?test).*target\\(s\\) in " },
    { "Diff in ", SAYS_FAILURE, OUTPUT_OF_FORMAT, "^Diff in (\\S+?)(?::| at line )(\\d+)", "fl" },
    { 0 },
};
