/* The forward pass. Products are exact in int8, with one scale for each token. */
#include "anchor/model/arithmetic.h"
#include "anchor/model/tuning.h"

/* The dense layers take this many tokens at a time, so that their scratch stays in the cache. */
#define BATCH 32
#define QUERY_GROUP 4
#define NORM_EPSILON 1e-12F

struct workspace {
    struct vector states[MODEL_MAX_TOKENS];
    float projected[MODEL_MAX_TOKENS]
                   [3 * MODEL_WIDTH];          /* a token's query is replaced by what it attends to */
    float keys[HEAD_WIDTH * MODEL_MAX_TOKENS]; /* of one head, transposed */
    float values[MODEL_MAX_TOKENS][HEAD_WIDTH];
    float wide[BATCH * FEED_WIDTH];
    int32_t products[BATCH * FEED_WIDTH];
    int8_t small[BATCH * FEED_WIDTH];
    float factor[FEED_WIDTH]; /* one row of a tuning's `down` or `up` */
};

struct pass {
    struct workspace *work;
    enum cpu_path path;
    size_t tokens;
    const struct tuning *tuning;
};

/* `scales` is NULL where nothing is changed. */
struct low_rank {
    const float *scales;
    const int8_t *down, *up;
};
#define CHANGE_OF(tuning, part)                                                                \
    ((tuning) ? (struct low_rank){ (tuning)->part.scales, (const int8_t *)(tuning)->part.down, \
                                   (const int8_t *)(tuning)->part.up }                         \
              : (struct low_rank){ 0 })

struct dense {
    struct int8_matrix matrix;
    const float *scales, *biases;
};
#define DENSE_OF(layer)                                                                                 \
    ((struct dense){ { (layer).weights, (layer).sums, sizeof(layer).weights / ARRAY_SIZE((layer).sums), \
                       ARRAY_SIZE((layer).sums) },                                                      \
                     (layer).scales,                                                                    \
                     (layer).biases })

static inline size_t round_up(size_t count, size_t unit)
{
    return (count + unit - 1) / unit * unit;
}

struct range {
    float middle, step;
};

/* Centred on the row's own range, since its few large values lie on one side. */
static inline struct range quantise(const float *restrict values, size_t count, int8_t *restrict out)
{
    float most = floats_extreme(values, count, 1), least = -floats_extreme(values, count, -1);
    float width = most - least + 1e-30F, scale = 254 / width;
    for (size_t i = 0; i < count; i++)
        out[i] = (int8_t)((int32_t)((values[i] - least) * scale + 0.5F) - 127);
    return (struct range){ (most + least) / 2, width / 254 };
}

static inline const float *factor_row(struct workspace *work, const int8_t *rows, size_t rank, size_t width)
{
    for (size_t i = 0; i < width; i++)
        work->factor[i] = rows[rank * width + i];
    return work->factor;
}

static inline void add_scaled(float *restrict sum, const float *restrict term, size_t count, float weight)
{
    for (size_t i = 0; i < count; i++)
        sum[i] += weight * term[i];
}

/* Rows of `in` are `stride` apart. `out` may be `in`. */
static inline void apply(const struct pass *pass, struct dense dense, struct low_rank change, const float *in,
                         size_t stride, size_t rows, float *out)
{
    struct workspace *work = pass->work;
    size_t depth = dense.matrix.depth, columns = dense.matrix.columns,
           padded = round_up(rows, INT8_ROW_GROUP);
    struct range ranges[BATCH];
    float narrowed[TUNING_RANK][BATCH];
    for (size_t rank = 0; change.scales && rank < TUNING_RANK; rank++) {
        const float *down = factor_row(work, change.down, rank, depth);
        for (size_t row = 0; row < rows; row++)
            narrowed[rank][row] = floats_dot(in + row * stride, down, depth) * change.scales[rank];
    }
    for (size_t row = 0; row < rows; row++)
        ranges[row] = quantise(in + row * stride, depth, work->small + row * depth);
    memset(work->small + rows * depth, 0, (padded - rows) * depth);
    int8_multiply(pass->path, work->small, padded, &dense.matrix, work->products);
    for (size_t row = 0; row < rows; row++)
        for (size_t i = 0; i < columns; i++)
            out[row * columns + i] = ((float)work->products[row * columns + i] * ranges[row].step +
                                      (float)dense.matrix.column_sums[i] * ranges[row].middle) *
                                         dense.scales[i] +
                                     dense.biases[i];
    for (size_t rank = 0; change.scales && rank < TUNING_RANK; rank++) {
        const float *up = factor_row(work, change.up, rank, columns);
        for (size_t row = 0; row < rows; row++)
            add_scaled(out + row * columns, up, columns, narrowed[rank][row]);
    }
}

static inline void add_and_normalise(struct vector *restrict state, const float *restrict change,
                                     const struct norm *restrict norm)
{
    for (size_t i = 0; i < MODEL_WIDTH; i++)
        state->at[i] += change[i];
    float mean = floats_sum(state->at, MODEL_WIDTH) / MODEL_WIDTH;
    for (size_t i = 0; i < MODEL_WIDTH; i++)
        state->at[i] -= mean;
    float scale = 1 / __builtin_sqrtf(vector_dot(state, state) / MODEL_WIDTH + NORM_EPSILON);
    for (size_t i = 0; i < MODEL_WIDTH; i++)
        state->at[i] = state->at[i] * scale * norm->scales[i] + norm->biases[i];
}

/* x times the normal distribution at x, as a logistic curve fitted to it within 2e-4. */
static inline float gelu(float x)
{
    float square = MIN(x * x, 36.0F);
    return x * sigmoid(x * (1.5950158F + square * (0.0740113F - square * 0.000703033F)));
}

/* Leaves unnormalised weights, and returns their sum. */
static inline float soften(float *scores, size_t tokens, size_t padded)
{
    for (size_t i = tokens; i < padded; i++)
        scores[i] = -1e30F;
    float peak = floats_extreme(scores, padded, 1);
    for (size_t i = 0; i < padded; i++)
        scores[i] = exp_negative(scores[i] - peak);
    return floats_sum(scores, padded);
}

/* Several queries at a time share each key and value that is loaded. Rows past the last token are scratch. */
static inline void attend_group(const struct pass *pass, size_t first_query, size_t head)
{
    struct workspace *work = pass->work;
    size_t tokens = pass->tokens, padded = round_up(tokens, 2 * LANES);
    float weights[QUERY_GROUP][MODEL_MAX_TOKENS], totals[QUERY_GROUP], sums[QUERY_GROUP][HEAD_WIDTH] = { 0 };
    for (size_t first = 0; first < padded; first += 2 * LANES) {
        float scores[QUERY_GROUP][2 * LANES] = { 0 };
        for (size_t d = 0; d < HEAD_WIDTH; d++)
            EACH (q, QUERY_GROUP)
#pragma GCC unroll 2
                for (size_t i = 0; i < 2 * LANES; i++)
                    scores[q][i] +=
                        work->projected[first_query + q][head + d] * work->keys[d * padded + first + i];
        EACH (q, QUERY_GROUP)
            memcpy(weights[q] + first, scores[q], sizeof scores[q]);
    }
    for (size_t q = 0; q < QUERY_GROUP; q++)
        totals[q] = soften(weights[q], tokens, padded);
    for (size_t token = 0; token < tokens; token++)
        EACH (q, QUERY_GROUP)
#pragma GCC unroll 2
            for (size_t d = 0; d < HEAD_WIDTH; d++)
                sums[q][d] += weights[q][token] * work->values[token][d];
    for (size_t q = 0; q < QUERY_GROUP; q++)
        for (size_t d = 0; d < HEAD_WIDTH; d++)
            work->projected[first_query + q][head + d] = sums[q][d] * (1 / totals[q]);
}

static inline void attend(const struct pass *pass)
{
    struct workspace *work = pass->work;
    size_t padded = round_up(pass->tokens, 2 * LANES);
    memset(work->keys, 0, HEAD_WIDTH * padded * sizeof *work->keys);
    for (size_t token = pass->tokens; token % QUERY_GROUP; token++)
        memset(work->projected[token], 0, sizeof *work->projected);
    for (size_t head = 0; head < MODEL_WIDTH; head += HEAD_WIDTH) {
        for (size_t token = 0; token < pass->tokens; token++)
            for (size_t d = 0; d < HEAD_WIDTH; d++)
                work->keys[d * padded + token] =
                    work->projected[token][MODEL_WIDTH + head + d] * 0.17677670F; /* 1 / sqrt(HEAD_WIDTH) */
        for (size_t token = 0; token < pass->tokens; token++)
            memcpy(work->values[token], &work->projected[token][2 * MODEL_WIDTH + head],
                   sizeof *work->values);
        for (size_t token = 0; token < pass->tokens; token += QUERY_GROUP)
            attend_group(pass, token, head);
    }
}

static inline void run_layer(const struct pass *pass, const struct layer *layer,
                             const struct layer_tuning *tuning)
{
    struct workspace *work = pass->work;
    float *projected = (float *)work->projected, *states = (float *)work->states;
    for (size_t first = 0; first < pass->tokens; first += BATCH)
        apply(pass, DENSE_OF(layer->attend), CHANGE_OF(tuning, attend), states + first * MODEL_WIDTH,
              MODEL_WIDTH, MIN(BATCH, pass->tokens - first), projected + first * 3 * MODEL_WIDTH);
    attend(pass);
    for (size_t first = 0; first < pass->tokens; first += BATCH) {
        size_t rows = MIN(BATCH, pass->tokens - first);
        apply(pass, DENSE_OF(layer->mix), CHANGE_OF(tuning, mix), projected + first * 3 * MODEL_WIDTH,
              3 * MODEL_WIDTH, rows, work->wide);
        for (size_t row = 0; row < rows; row++)
            add_and_normalise(&work->states[first + row], work->wide + row * MODEL_WIDTH,
                              &layer->after_attention);
        apply(pass, DENSE_OF(layer->widen), CHANGE_OF(tuning, widen), states + first * MODEL_WIDTH,
              MODEL_WIDTH, rows, work->wide);
        for (size_t i = 0; i < rows * FEED_WIDTH; i++)
            work->wide[i] = gelu(work->wide[i]);
        apply(pass, DENSE_OF(layer->narrow), CHANGE_OF(tuning, narrow), work->wide, FEED_WIDTH, rows,
              work->wide);
        for (size_t row = 0; row < rows; row++)
            add_and_normalise(&work->states[first + row], work->wide + row * MODEL_WIDTH, &layer->after_feed);
    }
}

__attribute__((flatten)) static void forward(const struct pass *pass, const struct model_file *file)
{
    for (size_t i = 0; i < LAYER_COUNT; i++)
        run_layer(pass, &file->layers[i], pass->tuning ? &pass->tuning->layers[i] : NULL);
}

FOR_AVX2 static void forward_avx2(const struct pass *pass, const struct model_file *file)
{
    forward(pass, file);
}

FOR_AVX512_VNNI static void forward_avx512(const struct pass *pass, const struct model_file *file)
{
    forward(pass, file);
}

size_t model_embed(struct model *model, struct str text, struct vector *out)
{
    AUTO(arena_release) struct arena scratch = { 0 };
    struct token_ids ids = model_tokenize(&scratch, model, text, MODEL_MAX_TOKENS);
    if (!model->workspace) {
        char *room = arena_bytes(&model->scratch, sizeof *model->workspace + 64);
        model->workspace = (struct workspace *)(room + -(uintptr_t)room % 64);
    }
    struct pass pass = { model->workspace, cpu_path(), ids.count, model->tuning };
    for (size_t token = 0; token < ids.count; token++) {
        const struct word_vector *word = &model->file->words[ids.items[token]];
        for (size_t i = 0; i < MODEL_WIDTH; i++)
            pass.work->states[token].at[i] = word->scale * (float)word->values[i];
        add_and_normalise(&pass.work->states[token], model->file->positions[token].at,
                          &model->file->first_norm);
    }
    if (pass.path == CPU_AVX512_VNNI)
        forward_avx512(&pass, model->file);
    else if (pass.path == CPU_AVX2)
        forward_avx2(&pass, model->file);
    else
        forward(&pass, model->file);
    *out = (struct vector){ 0 };
    for (size_t token = 0; token < ids.count; token++)
        vector_add(out, &pass.work->states[token], 1);
    vector_normalise(out);
    return ids.count;
}
