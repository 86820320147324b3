/* What training changed in the published model, exactly as bench/train_anchor.py writes it to tuning.bin. */
#pragma once

#include "anchor/model/layout.h"

#define TUNING_RANK 8

/* A dense layer's weights change by the sum over r of scales[r] * up[r] * down[r], an outer product. */
#define LOW_RANK(inputs, outputs)                                   \
    struct {                                                        \
        float scales[TUNING_RANK];                                  \
        int8_t down[TUNING_RANK][inputs], up[TUNING_RANK][outputs]; \
    }

struct layer_tuning {
    LOW_RANK(MODEL_WIDTH, 3 * MODEL_WIDTH) attend;
    LOW_RANK(MODEL_WIDTH, MODEL_WIDTH) mix;
    LOW_RANK(MODEL_WIDTH, FEED_WIDTH) widen;
    LOW_RANK(FEED_WIDTH, MODEL_WIDTH) narrow;
};

/* The log-odds of one question about a passage, from its likeness to a sentence of the anchor. */
struct question {
    struct vector stress; /* how much each dimension of that likeness counts */
    struct vector lean;   /* what the passage suggests whatever the anchor says */
    float per_allowed;    /* times its cosine with the nearest sentence about the purpose */
    float bias;
    float doubt_from, hold_from; /* the odds of a CLARIFY, and of an ESCALATE at the default threshold */
};

struct tuning {
    char id[16]; /* a digest of the rest, ended by NUL */
    struct question crossing, off_purpose;
    float over_limit; /* added to a crossing where an amount is over the boundary's limit */
    float judge_from; /* the odds of a crossing that are worth asking a judge about */
    struct layer_tuning layers[LAYER_COUNT];
};

const struct tuning *tuning_load(struct arena *arena);
/* Names the weights and the way that they are used. Scores under different names cannot be compared. */
const char *tuning_name(struct arena *arena);
