/* `telos model fetch`, which runs in the worker because it needs libcurl. */
#include "anchor/commands/handlers.h"
#include "base/system/dirs.h"
#include "base/system/file.h"
#include "base/system/path.h"
#include "tools/reach/net/http.h"

#define HUB "https://huggingface.co"
#define REPOSITORY "sentence-transformers/" MODEL_NAME
#define MAX_SOURCE_BYTES (128 * MIB)
#define DOWNLOAD_TIMEOUT_MS HOUR_MS

static bool download(struct call *call, const char *name, struct str *bytes, struct err *err)
{
    AUTO(http_close) struct http *http = NULL;
    const char *hub = env_value("HF_ENDPOINT") ? env_value("HF_ENDPOINT") : HUB;
    struct http_request request = { format(call->arena, "%s/" REPOSITORY "/resolve/main/%s", hub, name),
                                    .max_bytes = MAX_SOURCE_BYTES, .timeout_ms = DOWNLOAD_TIMEOUT_MS,
                                    .owner_named = true,
                                    .progress = format(call->arena, "Fetching %s", name) };
    struct http_response response;
    if (!http_open(call, "model.fetch", &http, err) ||
        !http_fetch(http, call->arena, &request, &response, err) || !http_expect_success(&response, err))
        return fail_in(err, "cannot fetch the model (with its files at hand, pass --from FOLDER)");
    *bytes = response.body;
    return true;
}

static bool obtain(struct call *call, const struct model_source *source, struct str *bytes, struct err *err)
{
    const char *folder = arg_text(call, "from");
    if (folder ? !file_read(call->arena, path_join(call->arena, folder, source->name), MAX_SOURCE_BYTES,
                            bytes, err)
               : !download(call, source->name, bytes, err))
        return false;
    return equal(sha256_of(*bytes).hex, source->sha256) ||
           fail(err, ERR_DENIED, "%s is not the one of " REPOSITORY ": its SHA-256 is not %s", source->name,
                source->sha256);
}

bool model_fetch_run(struct call *call, struct err *err)
{
    AUTO(model_close) struct model model = { 0 };
    struct str weights, vocabulary;
    bool present = !arg_flag(call, "force") && model_open(call->arena, &model, NULL);
    if (!present) {
        model_close(&model);
        if (!obtain(call, &model_sources[1], &vocabulary, err) ||
            !obtain(call, &model_sources[0], &weights, err) ||
            !model_convert(call->arena, weights, vocabulary, err) || !model_open(call->arena, &model, err))
            return false;
    }
    json_set_cstr(call->result, "model", MODEL_NAME);
    json_set_cstr(call->result, "status", present ? "present" : "installed");
    json_set_cstr(call->result, "path", model_path(call->arena));
    json_set_cstr(call->result, "sha256", model_sources->sha256);
    return true;
}
