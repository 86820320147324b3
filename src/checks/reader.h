/* For the files of checks/: the forms of line that tools print, and the help that reading around one needs.
 */
#pragma once

#include "base/map.h"
#include "base/text/regex.h"
#include "checks/output.h"

#define READER_LINE_BYTES 1000 /* no pattern sees more of a line */
#define REPORT_LINES 400       /* nor is more of one failure's report read */

#define FILE_NAME "((?:[A-Z]:)?[\\w./\\\\@+~-]+\\.[A-Za-z]\\w*)"
#define SOME "[1-9]\\d*"

/* What a line says. */
enum saying {
    SAYS_NOTHING,
    SAYS_START,    /* a run of tests begins, and a summary is due */
    SAYS_NONE_RAN, /* these three are summaries */
    SAYS_PASSED,
    SAYS_FAILED,
    SAYS_FAILURE, /* the report of one failure starts here */
};

struct reader;

/* A line has the first form that it matches. A table of them ends with an empty row. */
struct form {
    const char *phrases; /* with bars between; the pattern is tried only on a line that has one of them */
    enum saying says;
    enum output_kind kind;
    const char *pattern;
    const char *groups; /* a letter for each of its groups: test, file, line, message */
    /* May read the lines around, to fill the failure or to say something else. */
    enum saying (*read)(struct reader *reader, struct output_failure *failure);
};

extern const struct form python_forms[], javascript_forms[], go_forms[], rust_forms[], jvm_forms[],
    native_forms[], other_forms[];

struct reader_line {
    struct str text;
    const char *test; /* that printed it, where the runner tells */
};

struct reader {
    struct arena *arena;
    struct reader_line *lines;
    size_t count, at;
    struct output_report report;
    size_t run_start; /* the line after the last start or summary of tests */
    struct map regexes;
    const struct regex *matched;
};

/* Empty past the end. */
struct str reader_text(const struct reader *reader, size_t index);

/* Whether the pattern, a literal of ours, is found in the line. reader_group then gives its groups, or NULL.
 */
bool reader_finds(struct reader *reader, size_t index, const char *pattern);
const char *reader_group(const struct reader *reader, unsigned group);
int64_t reader_number(const struct reader *reader, unsigned group);

/* The lines [first, end). */
struct span {
    size_t first, end;
};

/* The first line of the span in which the pattern is found, or its end. */
size_t reader_seek(struct reader *reader, struct span span, const char *pattern);
/* The lines after `at`, up to one in which the pattern is found. */
struct span reader_below(struct reader *reader, const char *end_pattern);
/* The lines before `at`, back to and without one in which the pattern is found. */
struct span reader_above(struct reader *reader, const char *start_pattern);

/* Takes the place from a stack trace: in the failure's file if it has one, else in a test, else in the
 * project. */
void reader_locate(struct reader *reader, struct span span, struct output_failure *failure);
/* The first few lines of text as one, up to a stack trace, a diff or quoted code. NULL if there are none. */
const char *reader_message(struct reader *reader, struct span span);

/* A failure that is already listed only gains what it lacked. */
void reader_add(struct reader *reader, const struct output_failure *failure);

/* Turns a line of `go test -json` into the line that it stands for. */
void go_unwrap_event(struct arena *arena, struct reader_line *line);
