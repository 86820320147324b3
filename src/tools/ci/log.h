/* Reads a build log of any size in flat memory: it keeps the end, and what lies near signs of failure. */
#pragma once

#include "base/text/utf16.h"
#include "checks/output.h"
#include "tools/ci/cues.h"

#define LOG_MAX_LINE_BYTES (16 * KIB) /* the rest of a line is dropped */
#define LOG_MAX_WARNINGS 20

struct log_line {
    uint64_t number; /* from 1; only LF ends a line */
    uint32_t offset, len, cues;
    uint32_t cost; /* against a budget: `len`, and colour codes that the log spells out as text */
};

/* Start one as `{ arena }`. */
struct build_log {
    struct arena *arena;
    VEC(struct log_line) lines;
    struct buf text, pending, undecoded;
    enum utf16_order utf16;
    uint64_t line_count;
    bool in_key, in_script, binary;

    /* What the CI service itself says. None of it is redacted yet. */
    bool cancelled, timed_out;
    uint64_t first_exit, last_exit; /* line numbers, or 0 */
    uint64_t step_line;             /* where the step of first_exit starts */
    struct buf step;
    struct strings warnings;

    /* Once finished: what the tools said, in the steps that failed if the service marks any. */
    struct output_report report;
    size_t report_start; /* the index of the report's line 1 */
};

void log_add(struct build_log *log, struct str bytes);
void log_finish(struct build_log *log);

/* Without its timestamp and colours. */
static inline struct str log_text(const struct build_log *log, const struct log_line *line)
{
    return (struct str){ log->text.ptr + line->offset, line->len };
}
