/* CTest, GoogleTest, Catch2, CMake, the compilers and linkers of C and C++, and what prints as they do. */
#include "checks/reader.h"

#define CTEST_RESULT "^\\s*\\d+/\\d+ Test +#\\d+: "

/* With --output-on-failure the test's own output follows. A framework there names its failures itself. */
static enum saying read_ctest_output(struct reader *reader, struct output_failure *failure)
{
    struct span output = reader_below(reader, "^\\s+Start +\\d+: |" CTEST_RESULT "|^\\d+% tests passed");
    size_t last = output.end;
    if (reader_seek(reader, output, "^(?:\\S+: )?" FILE_NAME ":(\\d+): (.*(?i:assert|fail|error).*)") <
        output.end) {
        failure->file = reader_group(reader, 1);
        failure->line = reader_number(reader, 2);
        failure->message = reader_group(reader, 3);
        return SAYS_FAILURE;
    }
    while (last > output.first && !str_trim(reader_text(reader, last - 1)).len)
        last--;
    if (last > output.first)
        failure->message = str_dup(reader->arena, str_trim(reader_text(reader, last - 1)));
    return SAYS_FAILURE;
}

/* A test that was skipped counts towards CTest's 100%. */
static enum saying read_ctest_pass(struct reader *reader, struct output_failure *failure)
{
    (void)failure;
    int64_t total = reader_number(reader, 1);
    struct span list = reader_below(reader, "^Test project |^\\d+% tests passed");
    for (size_t i = list.first; i < list.end; i++)
        total -= reader_finds(reader, i, "^\\s+\\d+ - .+ \\(Skipped\\)");
    return total > 0 ? SAYS_PASSED : SAYS_NONE_RAN;
}

static enum saying read_gtest_output(struct reader *reader, struct output_failure *failure)
{
    struct span output = reader_above(reader, "^\\[[ A-Z=-]{10}\\]");
    size_t place = reader_seek(reader, output, "^" FILE_NAME "[:(](\\d+)\\)?: (?:Failure|error)");
    if (place < output.end) {
        failure->file = reader_group(reader, 1);
        failure->line = reader_number(reader, 2);
        failure->message = reader_message(reader, (struct span){ place + 1, output.end });
    }
    return SAYS_FAILURE;
}

static enum saying read_indented_message(struct reader *reader, struct output_failure *failure)
{
    if (!failure->message)
        failure->message = reader_message(reader, reader_below(reader, "^(?!\\s+\\S)"));
    return SAYS_FAILURE;
}

const struct form native_forms[] = {
    { "Test project ", SAYS_START, OUTPUT_OF_TEST, "^Test project \\S" },
    { "***Failed|***Exception|***Timeout|***Not Run ", SAYS_FAILURE, OUTPUT_OF_TEST,
      CTEST_RESULT "(.+?) \\.*(?!.*\\(Disabled\\))(?|(\\w[\\w ]*)\\*{3}Exception:|\\*{3}(.+?)) +[\\d.]+ sec",
      "tm", read_ctest_output },
    { "(Failed)|(Timeout)|(SEGFAULT)|(Subprocess |(Not Run)", SAYS_FAILURE, OUTPUT_OF_TEST,
      "^\\s+\\d+ - (.+) \\((Failed|Timeout|SEGFAULT|Subprocess \\w+|Not Run)\\)", "tm" },
    { "% tests passed", SAYS_FAILED, OUTPUT_OF_TEST, "^\\d+% tests passed, " SOME " tests failed" },
    { "% tests passed", SAYS_PASSED, OUTPUT_OF_TEST, "^100% tests passed.* out of (\\d+)",
      .read = read_ctest_pass },
    { "No tests were found", SAYS_NONE_RAN, OUTPUT_OF_TEST, "^No tests were found!!!" },

    { "[  FAILED  ] ", SAYS_FAILURE, OUTPUT_OF_TEST, "^\\[  FAILED  \\] ([\\w/]+\\.[\\w/]+)", "t",
      read_gtest_output },
    { "[  FAILED  ] ", SAYS_FAILED, OUTPUT_OF_TEST, "^\\[  FAILED  \\] .*\\d+ test" },
    { "[  PASSED  ] |All tests passed (", SAYS_PASSED, OUTPUT_OF_TEST,
      "^(?:\\[  PASSED  \\] " SOME " test|All tests passed \\(" SOME " assertion)" },
    { "[  PASSED  ] ", SAYS_NONE_RAN, OUTPUT_OF_TEST, "^\\[  PASSED  \\] 0 test" },
    { ": FAILED:|: ERROR: ", SAYS_FAILURE, OUTPUT_OF_TEST,
      "^" FILE_NAME ":(\\d+): (?:FAILED:|ERROR: ([A-Z_]+\\(.*))", "flm", read_indented_message },

    { "code should be clang-formatted", SAYS_FAILURE, OUTPUT_OF_FORMAT,
      "^" FILE_NAME ":(\\d+):\\d+: error: (code should be clang-formatted)", "flm" },
    { " error", SAYS_FAILURE, OUTPUT_OF_COMPILE,
      "^(?:\\[error\\] |\\s+)?" FILE_NAME "[:(](\\d+)(?:[:,]\\d+)?\\)?: (?:fatal )?error:? (.+)", "flm" },
    { "undefined reference to |undefined symbol: |error LNK", SAYS_FAILURE, OUTPUT_OF_LINK,
      "(undefined reference to .+|undefined symbol: .+|error LNK\\d+.+)", "m" },
    { "CMake Error at ", SAYS_FAILURE, OUTPUT_OF_CONFIGURE, "^CMake Error at (\\S+):(\\d+)", "fl",
      read_indented_message },
    { "Sanitizer: ", SAYS_FAILURE, OUTPUT_OF_CRASH, "(ERROR: \\w+Sanitizer: .+)", "m" },
    { 0 },
};
