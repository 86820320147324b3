/* Maven and Gradle. javac by itself prints as a C compiler does. */
#include "checks/reader.h"

#define MAVEN_TOTAL "^(?:\\[\\w+\\] )?Tests run: "

static enum saying read_stack_trace(struct reader *reader, struct output_failure *failure)
{
    struct span trace = reader_below(reader, "^\\s*$|^\\[[A-Z]+\\]");
    failure->message = reader_message(reader, trace);
    reader_locate(reader, trace, failure);
    return SAYS_FAILURE;
}

const struct form jvm_forms[] = {
    { "T E S T S", SAYS_START, OUTPUT_OF_TEST, "^(?:\\[INFO\\])? +T E S T S$" },
    { "Time elapsed", SAYS_FAILURE, OUTPUT_OF_TEST,
      "^\\[ERROR\\] (?!Tests run)(\\S.*?) +(?:-- )?Time elapsed.*<<< (?:FAILURE|ERROR)", "t",
      read_stack_trace },
    { "Tests run: ", SAYS_NONE_RAN, OUTPUT_OF_TEST,
      MAVEN_TOTAL "(\\d+), Failures: 0, Errors: 0, Skipped: \\1$" },
    { "Tests run: ", SAYS_PASSED, OUTPUT_OF_TEST,
      MAVEN_TOTAL "\\d+, Failures: 0, Errors: 0, Skipped: \\d+(?:, Flakes: \\d+)?$" },
    { "Tests run: ", SAYS_FAILED, OUTPUT_OF_TEST,
      MAVEN_TOTAL "\\d+, Failures: \\d+, Errors: \\d+, Skipped: \\d+(?:, Flakes: \\d+)?$" },
    { "Tests are skipped.|No tests to run.|:test NO-SOURCE", SAYS_NONE_RAN, OUTPUT_OF_TEST,
      "^(?:\\[INFO\\] (?:Tests are skipped|No tests to run)\\.|> Task \\S*:test NO-SOURCE)$" },
    { "[ERROR] ", SAYS_FAILURE, OUTPUT_OF_COMPILE, "^\\[ERROR\\] " FILE_NAME ":\\[(\\d+),\\d+\\] (.+)",
      "flm" },
    { " FAILED", SAYS_FAILURE, OUTPUT_OF_TEST, "^(\\S+ > .+) FAILED$", "t", read_stack_trace },
    { ".kt:|.kts:", SAYS_FAILURE, OUTPUT_OF_COMPILE, "^e: (?:file://)?" FILE_NAME ":(\\d+):\\d+ (.+)",
      "flm" },
    { "BUILD SUCCESS", SAYS_PASSED, OUTPUT_OF_COMPILE,
      "^(?:\\[INFO\\] BUILD SUCCESS$|BUILD SUCCESSFUL in )" },
    { "BUILD FAIL", SAYS_FAILED, OUTPUT_OF_OTHER, "^(?:\\[\\w+\\] BUILD FAILURE$|BUILD FAILED in )" },
    { 0 },
};
