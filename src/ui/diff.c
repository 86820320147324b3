#include "base/file.h"
#include "base/git.h"
#include "base/path.h"
#include "gate/paths.h"
#include "gate/undo/restore.h"
#include "gate/undo/store.h"
#include "ledger/redact.h"
#include "ui/views.h"

#define MAX_DIFFED_BYTES ((int64_t)MIB)

static const char *why_no_diff(struct arena *arena, const struct step *step)
{
    const char *type = json_get_or(step->entry, "type", "");
    if (among(type, "committed ref"))
        return format(arena, "This comes back from commit %.12s.", json_get_or(step->entry, "commit", ""));
    if (!equal(type, "file"))
        return format(arena, "This is a %s.", type);
    if (is_secret_path(step->name))
        return "This is a secret file, so it is not shown.";
    struct stat now;
    if (json_get_int(step->entry, "size", 0) > MAX_DIFFED_BYTES ||
        (lstat(step->name, &now) == 0 && now.st_size > MAX_DIFFED_BYTES))
        return "This file is over 1 MiB, so it is not shown.";
    return NULL;
}

static bool add_diff(struct call *call, const char *id, const struct step *step, struct err *err)
{
    struct arena *arena = call->arena;
    const char *now = is_file(step->name) && !link_target(arena, step->name) ? step->name : "/dev/null";
    struct process git = git_process(arena, "/",
                                     LIST(GIT_BARE_HUNKS, "diff", "--no-index", "--no-ext-diff",
                                          "--no-textconv", "--no-color", "--", now, "-"));
    struct process_result ran;
    git.max_output_bytes = 4 * (size_t)MAX_DIFFED_BYTES;
    if (!store_content(arena, id, step->entry, &git.input, err) || !process_run(arena, &git, &ran, err))
        return false;
    if (ran.exit_code > 1)
        return fail(err, ERR_IO, "git cannot compare %s: %s", step->name, ran.err.ptr);
    size_t first_hunk = str_find(ran.out, STR("\n@@"));
    if (first_hunk == STR_NOT_FOUND)
        json_set_cstr(call->result, "note", "No lines differ, or the file is not text.");
    else
        json_set_str(call->result, "diff", redact(arena, str_from(ran.out, first_hunk + 1)));
    return true;
}

bool diff_view(struct call *call, struct err *err)
{
    const char *id = arg_text(call, "id"), *path = arg_text(call, "path");
    struct restoration plan;
    if (!id || !path || strchr(id, '/'))
        return fail(err, ERR_USAGE, "give an act's id and a path");
    if (!restoration_plan(call->arena, id, &plan, err))
        return false;
    const char *whole = path_join(call->arena, json_get_or(plan.manifest, "project", "/"), path);
    VEC_EACH (step, &plan.steps) {
        if (!equal(step->name, whole) && !equal(step->name, path))
            continue;
        const char *note = why_no_diff(call->arena, step);
        json_set_optional(call->result, "note", note);
        return note || add_diff(call, id, step, err);
    }
    return fail(err, ERR_NOT_FOUND, "that act saved no %s", path);
}
