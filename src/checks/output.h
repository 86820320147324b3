/* What the output of a test runner, compiler, linter or type checker says of its own result. */
#pragma once

#include "base/str.h"

#define OUTPUT_MAX_FAILURES 20

/* In rising order: where several tools of one kind ran, the greatest stands. */
enum output_outcome { OUTPUT_UNKNOWN, OUTPUT_NONE_RAN, OUTPUT_PASSED, OUTPUT_FAILED };

enum output_kind {
    OUTPUT_OF_TEST,
    OUTPUT_OF_COMPILE,
    OUTPUT_OF_LINK,
    OUTPUT_OF_CONFIGURE,
    OUTPUT_OF_TYPE,
    OUTPUT_OF_LINT,
    OUTPUT_OF_FORMAT,
    OUTPUT_OF_CRASH,
    OUTPUT_OF_OTHER, /* such as make or npm, which only pass a failure on */
    OUTPUT_KIND_COUNT,
};

/* Any text may be NULL, and `line` 0. The texts are as printed: neither redacted nor shortened. */
struct output_failure {
    enum output_kind kind;
    const char *test, *file, *message;
    int64_t line;
    size_t output_line; /* where the report starts, from 1 */
};

struct output_report {
    /*
     * Passed takes a tool's own word for it, with no failure, no run left unfinished and no sign of trouble
     * after it. A build that passed and ran no test is "none ran". A silent tool is unknown.
     */
    enum output_outcome outcome;
    enum output_outcome by_kind[OUTPUT_KIND_COUNT];
    VEC(struct output_failure) failures; /* the first ones, each once */
    VEC(size_t) failing_lines;           /* that name a failure or sum failures up, from 1 */
};

/* Reads what one or more commands printed, with or without colours, in linear time. */
struct output_report output_read(struct arena *arena, struct str output);
/* The same for lines that have no colours. */
struct output_report output_read_lines(struct arena *arena, const struct str *lines, size_t count);

/* "passed", "none_ran"; "test", "compile", and "error" for any other kind. */
const char *output_outcome_name(enum output_outcome outcome);
const char *output_kind_name(enum output_kind kind);
