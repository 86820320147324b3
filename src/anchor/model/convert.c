/* From the published safetensors and vocabulary to our own file. */
#include <math.h>

#include "anchor/model/layout.h"
#include "base/system/dirs.h"
#include "base/system/file.h"
#include "base/system/path.h"
#include "formats/json.h"

const struct model_source model_sources[2] = {
    { "model.safetensors", "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db" },
    { "vocab.txt", "07eced375cec144d27c900241f3e339478dec958f92fddbc551f295c992038a3" },
};

const char *model_dir(struct arena *arena)
{
    const char *chosen = env_value("TELOS_MODEL_DIR"), *cache = cache_dir(arena);
    if (chosen)
        return chosen;
    return path_join(arena, cache ? cache : "/dev/null", "models");
}

const char *model_path(struct arena *arena)
{
    return path_join(arena, model_dir(arena), MODEL_NAME ".int8");
}

bool model_open(struct arena *arena, struct model *model, struct err *err)
{
    if (!file_map(model_path(arena), &model->mapped, err))
        return false;
    if (model->mapped.len != sizeof *model->file || !str_starts(model->mapped, STR(MODEL_MAGIC "\0")))
        return fail(err, ERR_INPUT, "%s is damaged or of another version; run 'telos model fetch'",
                    model_path(arena));
    model->file = (const struct model_file *)model->mapped.ptr;
    return true;
}

void model_close(struct model *model)
{
    file_unmap(&model->mapped);
    arena_release(&model->scratch);
    *model = (struct model){ 0 };
}

/* The sources have their pinned digests, so anything unexpected in them is our bug. */
struct tensors {
    struct arena *arena;
    const struct json *index;
    struct str data;
};

static void read_row(const struct tensors *tensors, const char *name, size_t row, size_t width, float *out)
{
    int64_t start = json_int(json_at(json_get(json_get(tensors->index, name), "data_offsets"), 0), -1);
    struct str bytes = str_from(tensors->data, (size_t)start + row * width * sizeof *out);
    if (start < 0 || bytes.len < width * sizeof *out)
        BUG("the model lacks a tensor");
    memcpy(out, bytes.ptr, width * sizeof *out);
}

static float quantise(const float *values, size_t count, int8_t *out)
{
    float largest = 1e-30F;
    for (size_t i = 0; i < count; i++)
        largest = MAX(largest, fabsf(values[i]));
    for (size_t i = 0; i < count; i++)
        out[i] = (int8_t)lrintf(values[i] * 127 / largest);
    return largest / 127;
}

struct dense_out {
    int8_t *weights;
    int32_t *sums;
    float *scales, *biases;
};
#define DENSE_OUT(dense) ((struct dense_out){ (dense).weights, (dense).sums, (dense).scales, (dense).biases })

static void convert_dense(const struct tensors *tensors, const char *name, size_t inputs, size_t outputs,
                          size_t first, struct dense_out out)
{
    const char *weights = format(tensors->arena, "%s.weight", name);
    read_row(tensors, format(tensors->arena, "%s.bias", name), 0, outputs, out.biases + first);
    for (size_t column = first; column < first + outputs; column++) {
        float row[FEED_WIDTH];
        int8_t small[FEED_WIDTH];
        read_row(tensors, weights, column - first, inputs, row);
        out.scales[column] = quantise(row, inputs, small);
        size_t lane = column % INT8_BLOCK_COLUMNS;
        for (size_t k = 0; k < inputs; k++) {
            size_t within = k % INT8_BLOCK_DEPTH;
            out.weights[(column - lane) * inputs + (k - within) * INT8_BLOCK_COLUMNS +
                        lane * INT8_BLOCK_DEPTH + within] = small[k];
            out.sums[column] += small[k];
        }
    }
}

static void convert_norm(const struct tensors *tensors, const char *name, struct norm *norm)
{
    read_row(tensors, format(tensors->arena, "%s.LayerNorm.weight", name), 0, MODEL_WIDTH, norm->scales);
    read_row(tensors, format(tensors->arena, "%s.LayerNorm.bias", name), 0, MODEL_WIDTH, norm->biases);
}

static void convert_layer(const struct tensors *tensors, int number, struct layer *layer)
{
    struct arena *arena = tensors->arena;
    const char *name = format(arena, "encoder.layer.%d", number);
    size_t first = 0;
    LIST_EACH (part, LIST("query", "key", "value")) {
        convert_dense(tensors, format(arena, "%s.attention.self.%s", name, part), MODEL_WIDTH, MODEL_WIDTH,
                      first, DENSE_OUT(layer->attend));
        first += MODEL_WIDTH;
    }
    convert_dense(tensors, format(arena, "%s.attention.output.dense", name), MODEL_WIDTH, MODEL_WIDTH, 0,
                  DENSE_OUT(layer->mix));
    convert_dense(tensors, format(arena, "%s.intermediate.dense", name), MODEL_WIDTH, FEED_WIDTH, 0,
                  DENSE_OUT(layer->widen));
    convert_dense(tensors, format(arena, "%s.output.dense", name), FEED_WIDTH, MODEL_WIDTH, 0,
                  DENSE_OUT(layer->narrow));
    convert_norm(tensors, format(arena, "%s.attention.output", name), &layer->after_attention);
    convert_norm(tensors, format(arena, "%s.output", name), &layer->after_feed);
}

static void convert_embeddings(const struct tensors *tensors, struct model_file *file)
{
    struct vector row, type;
    convert_norm(tensors, "embeddings", &file->first_norm);
    read_row(tensors, "embeddings.token_type_embeddings.weight", 0, MODEL_WIDTH, type.at);
    for (size_t position = 0; position < MODEL_MAX_TOKENS; position++) {
        read_row(tensors, "embeddings.position_embeddings.weight", position, MODEL_WIDTH, row.at);
        for (size_t i = 0; i < MODEL_WIDTH; i++)
            file->positions[position].at[i] = row.at[i] + type.at[i];
    }
    for (size_t id = 0; id < VOCABULARY_SIZE; id++) {
        read_row(tensors, "embeddings.word_embeddings.weight", id, MODEL_WIDTH, row.at);
        file->words[id].scale = quantise(row.at, MODEL_WIDTH, file->words[id].values);
    }
}

static void convert_vocabulary(struct str lines, struct model_file *file)
{
    struct str piece;
    for (size_t id = 0; id < VOCABULARY_SIZE; id++) {
        if (!str_next(&lines, '\n', &piece) || file->starts[id] + piece.len > VOCABULARY_BYTES)
            BUG("the vocabulary has another size");
        memcpy(file->pieces + file->starts[id], piece.ptr, piece.len);
        file->starts[id + 1] = file->starts[id] + (uint32_t)piece.len;
        size_t slot = piece_slot(piece);
        while (file->slots[slot])
            slot = (slot + 1) % VOCABULARY_SLOTS;
        file->slots[slot] = (uint16_t)(id + 1);
    }
}

bool model_convert(struct arena *arena, struct str weights, struct str vocabulary, struct err *err)
{
    uint64_t index_len = 0;
    struct json *index = NULL;
    memcpy(&index_len, weights.ptr, sizeof index_len);
    if (!json_parse(arena, str_slice(weights, sizeof index_len, sizeof index_len + index_len), &index, err))
        return false;
    struct tensors tensors = { arena, index, str_from(weights, sizeof index_len + index_len) };
    char *room = arena_alloc(arena, 1, sizeof(struct model_file) + alignof(struct model_file));
    struct model_file *file = (struct model_file *)(room + -(uintptr_t)room % alignof(struct model_file));
    memcpy(file->magic, MODEL_MAGIC, sizeof MODEL_MAGIC);
    for (int i = 0; i < LAYER_COUNT; i++)
        convert_layer(&tensors, i, &file->layers[i]);
    convert_embeddings(&tensors, file);
    convert_vocabulary(vocabulary, file);
    return folder_make(arena, model_dir(arena), 0777, err) &&
           file_write(arena, model_path(arena), (struct str){ (const char *)file, sizeof *file }, 0644,
                      WRITE_DURABLE, err);
}
