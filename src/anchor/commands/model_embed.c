/* `telos model embed`: the encoder alone, to compare with other implementations. */
#include "anchor/commands/handlers.h"
#include "base/os/cpu.h"
#include "base/system/clock.h"
#include "base/system/file.h"

#define MAX_INPUT_BYTES (16 * MIB)

bool model_embed_run(struct call *call, struct err *err)
{
    struct arena *arena = call->arena;
    AUTO(model_close) struct model model = { 0 };
    struct json *texts = arg_json(call, "text"), *entries = json_set_array(call->result, "texts");
    if (arg_given(call, "file") &&
        !json_read_file(arena, arg_text(call, "file"), MAX_INPUT_BYTES, &texts, err))
        return false;
    if (!json_count(texts))
        return fail(err, ERR_USAGE, "give some text, or --file with a JSON array of texts");
    if (!model_open(arena, &model, err))
        return fail_in(err, "'telos model fetch' gets the model");
    json_set_cstr(call->result, "cpu_path", cpu_path_names[cpu_path()]);
    JSON_EACH (text, texts) {
        struct vector vector;
        int64_t start_us = clock_now_us();
        model_embed(&model, json_str(text), &vector);
        struct json *entry = json_push_object(entries);
        json_set_int(entry, "elapsed_us", clock_now_us() - start_us);
        struct json *tokens = json_set_array(entry, "tokens"), *values = json_set_array(entry, "vector");
        struct token_ids ids = model_tokenize(arena, &model, json_str(text), MODEL_MAX_TOKENS);
        VEC_EACH (id, &ids)
            json_push(tokens, json_new_int(arena, *id));
        for (size_t i = 0; i < MODEL_WIDTH; i++)
            json_push(values, json_new_real(arena, vector.at[i]));
        call_progress(call, (int64_t)entries->count, (int64_t)texts->count, "Embedding");
    }
    return true;
}
