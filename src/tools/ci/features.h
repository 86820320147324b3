/* Numbers that describe a line of a log in its surroundings. bench/train_triage.py learns from them. */
#pragma once

#include "tools/ci/log.h"

#define LINE_FEATURES (3 * CUE_COUNT + 14)

/* Start one with describer_start, and take each line of the log in turn. */
struct describer {
    const struct build_log *log;
    size_t index;
    size_t above[CUE_COUNT], below[CUE_COUNT]; /* the nearest lines with each cue; `above` counts from 1 */
    size_t seen[CUE_COUNT], total[CUE_COUNT];
    size_t verdicts_in_step;
    float verdict_density;
    uint16_t *shapes, *shapes_seen,
        *shapes_total; /* lines that differ only in their numbers have one shape */
};

struct describer describer_start(struct arena *arena, const struct build_log *log);
void describe_next(struct describer *describer, float features[LINE_FEATURES]);
