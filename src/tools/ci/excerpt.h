/* The lines of a log that best explain its failure. */
#pragma once

#include "tools/ci/log.h"

struct excerpt {
    VEC(uint64_t) numbers; /* ascending */
    struct str text;       /* those lines, redacted; at most the budget, with a byte for each line's end */
};

/* What each kept line would add to the explanation. */
float *log_judge(struct arena *arena, const struct build_log *log);
struct excerpt excerpt_choose(struct arena *arena, const struct build_log *log, const float *values,
                              size_t budget);

/* The same for a program's output in memory. */
struct str excerpt_of_output(struct arena *arena, struct str output, size_t budget);
