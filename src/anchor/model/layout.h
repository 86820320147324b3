/* The converted model, exactly as it lies on disk, so that opening it is one mmap. */
#pragma once

#include <stdalign.h>

#include "anchor/model/model.h"
#include "base/os/cpu.h"

#define MODEL_MAGIC "telos.minilm/v1"
#define LAYER_COUNT 6
#define HEAD_COUNT 12
#define HEAD_WIDTH (MODEL_WIDTH / HEAD_COUNT)
#define FEED_WIDTH 1536
#define VOCABULARY_SIZE 30522
#define VOCABULARY_SLOTS 65536
#define VOCABULARY_BYTES (256 * KIB)

/* Each output has its own scale. */
#define DENSE(inputs, outputs)                            \
    struct {                                              \
        alignas(64) int8_t weights[(inputs) * (outputs)]; \
        int32_t sums[outputs];                            \
        float scales[outputs], biases[outputs];           \
    }

struct norm {
    float scales[MODEL_WIDTH], biases[MODEL_WIDTH];
};

struct layer {
    DENSE(MODEL_WIDTH, 3 * MODEL_WIDTH) attend; /* query, key and value, side by side */
    DENSE(MODEL_WIDTH, MODEL_WIDTH) mix;
    DENSE(MODEL_WIDTH, FEED_WIDTH) widen;
    DENSE(FEED_WIDTH, MODEL_WIDTH) narrow;
    struct norm after_attention, after_feed;
};

struct word_vector {
    float scale;
    int8_t values[MODEL_WIDTH];
};

struct model_file {
    char magic[16];
    struct layer layers[LAYER_COUNT];
    struct norm first_norm;
    struct vector positions[MODEL_MAX_TOKENS]; /* with the token type's vector added */
    uint16_t slots[VOCABULARY_SLOTS];          /* by piece_slot, probing upward: an id plus one */
    uint32_t starts[VOCABULARY_SIZE + 1];
    char pieces[VOCABULARY_BYTES];
    struct word_vector words[VOCABULARY_SIZE];
};

/* FNV-1a. It is part of the format, unlike hash_bytes. */
static inline size_t piece_slot(struct str piece)
{
    uint32_t hash = 2166136261U;
    for (size_t i = 0; i < piece.len; i++)
        hash = (hash ^ (unsigned char)piece.ptr[i]) * 16777619U;
    return (hash ^ hash >> 16) % VOCABULARY_SLOTS;
}
