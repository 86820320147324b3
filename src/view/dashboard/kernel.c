/* A lab kernel's picture, and the renderer that the page is to draw it with. */
#include "base/system/file.h"
#include "base/system/path.h"
#include "base/text/encoding.h"
#include "dispatch/dispatch.h"
#include "ledger/ledger.h"
#include "view/dashboard/views.h"

#define MAX_PICTURE_BYTES (4 * MIB)

/* The published order of fallback. */
static const struct renderer {
    const char *name, *code;
    const char *signals[4];
    bool implemented;
} renderers[] = {
    { "webgpu-splat-clustered",
      "renderer_webgpu_unavailable",
      { "navigator.gpu", "wgsl_shader_module", "gpu_buffer_budget" } },
    { "webgl2-cluster-preview", "renderer_webgl2_unavailable", { "webgl2_context" } },
    { "canvas2d-receipt-renderer", "renderer_canvas2d_unavailable", { "canvas2d_context" }, true },
    { "static-artifact-receipt", "renderer_static_unavailable", { "file_artifact" }, true },
    { 0 },
};

static bool choose_renderer(const struct json *offered, struct json *choice, struct arena *arena,
                            struct err *err)
{
    struct json *passed_over = json_set_array(choice, "passed_over");
    for (const struct renderer *renderer = renderers; renderer->name; renderer++) {
        struct json *missing = json_new_array(arena);
        LIST_EACH (signal, renderer->signals)
            if (!json_get_true(offered, signal))
                json_push_cstr(missing, signal);
        if (renderer->implemented && !missing->count) {
            json_set_cstr(choice, "renderer", renderer->name);
            return true;
        }
        struct json *entry = json_push_object(passed_over);
        json_set_cstr(entry, "renderer", renderer->name);
        json_set_cstr(entry, "code", renderer->code);
        json_set(entry, "missing", missing);
        json_set_bool(entry, "implemented", renderer->implemented);
    }
    return fail(err, ERR_USAGE, "renderer_static_unavailable: the browser offers no renderer that Telos has");
}

static bool render_example(struct call *call, struct str *picture, struct err *err)
{
    const char *folder = NULL;
    if (!folder_make_temp(call->arena, "kernel", &folder, err))
        return false;
    const char *path = path_join(call->arena, folder, "picture");
    json_set_cstr(call->args, "picture", path);
    json_set_bool(call->args, "demo", true);
    call->command = command_find(call->table, "lab render");
    bool done = dispatch(call, err) && file_read(call->arena, path, MAX_PICTURE_BYTES, picture, err);
    return tree_remove(folder, done ? err : NULL) && done;
}

static bool record_choice(struct call *call, const struct json *choice, struct err *err)
{
    struct json *body = json_new_object(call->arena);
    struct receipt receipt = { "lab.renderer",       .id = receipt_new_id(call->arena),
                               .tier = TIER_OBSERVE, .executed = true,
                               .fields = choice,     .body = body };
    json_set_cstr(
        body, "subject",
        format(call->arena, "%s by %s", arg_text(call, "kernel"), json_get_cstr(choice, "renderer")));
    json_set_cstr(call->result, "receipt_id", receipt.id);
    return ledger_append(call->arena, "dashboard", &receipt, NULL, err);
}

bool kernel_view(struct call *call, struct err *err)
{
    struct json *choice = json_new_object(call->arena);
    struct str picture = { 0 };
    if (!choose_renderer(json_get(call->args, "signals"), choice, call->arena, err))
        return false;
    json_remove(call->args, "signals");
    if (!render_example(call, &picture, err))
        return false;
    json_set_cstr(choice, "picture_sha256", sha256_hex(call->arena, picture));
    json_merge(call->result, choice);
    json_set_cstr(call->result, "picture", base64_encode(call->arena, picture, BASE64));
    json_set_cstr(call->result, "media_type",
                  starts_with(picture.ptr, "<svg") ? "image/svg+xml" : "image/png");
    return record_choice(call, choice, err);
}
