#include "run/legacy.h"

#include "base/system/file.h"
#include "base/system/path.h"
#include "base/text/utf8.h"
#include "formats/markdown.h"
#include "run/render.h"
#include "run/steps/actor.h"
#include "run/store.h"

#define STATE_MAX_BYTES (16 * MIB)
#define MAX_IMPORTED_ITERATIONS 1000000

bool legacy_read_state(struct arena *arena, const char *path, struct json **state, struct err *err)
{
    if (!json_read_file(arena, path, STATE_MAX_BYTES, state, err))
        return false;
    int64_t iteration = json_get_int(*state, "iteration", 0);
    return (among(json_get_or(*state, "status", ""),
                  "running complete rejected uncertain blocked superseded") &&
            iteration > 0 && iteration <= MAX_IMPORTED_ITERATIONS &&
            json_is(json_get(*state, "history"), JSON_ARRAY)) ||
           fail(err, ERR_INPUT, "%s is not a run's state, with status, iteration and history; move it away",
                path);
}

static struct json *read_report(struct arena *arena, struct str text)
{
    static const char *const members[][2] = {
        { "Iteration", "iteration" },       { "Status", "status" }, { "Summary", "summary" },
        { "Verification", "verification" }, { "Timestamp", "at" },
    };
    struct json *report = json_new_object(arena);
    struct markdown markdown = { arena, utf8_skip_bom(text) };
    struct str value;
    for (struct markdown_line line; markdown_next(&markdown, &line) && line.heading < 2;)
        for (size_t i = 0; line.bullet && i < ARRAY_SIZE(members); i++)
            if (markdown_label(line.text, members[i][0], &value))
                json_set_str(report, members[i][1], value);
    int64_t iteration = 0;
    if (str_to_int(json_get_str(report, "iteration"), &iteration))
        json_set_int(report, "iteration", iteration);
    return report;
}

static bool read_reports(const char *root, const char *slug, struct json *reports, struct err *err)
{
    struct arena *arena = reports->arena;
    struct strings names = { 0 };
    if (!folder_list(arena, format(arena, "%s/" EVALS_FOLDER "/%s", root, slug), &names, err))
        return false;
    LIST_EACH (name, names.items) {
        const char *path = format(arena, EVALS_FOLDER "/%s/%s", slug, name);
        struct str text;
        if (!ends_with(name, ".md"))
            continue;
        if (!file_read(arena, path_join(arena, root, path), STATE_MAX_BYTES, &text, err))
            return false;
        json_set_cstr(json_push(reports, read_report(arena, text)), "path", path);
    }
    return true;
}

/* telos-kit hashed the bytes, so a spec that has only been ticked since is unticked to compare. */
static bool is_same_spec(struct arena *arena, const struct spec *spec, const char *hash)
{
    return equal(spec->hash, hash) ||
           equal(sha256_hex(arena, str_of(str_replace(arena, spec->text, STR("- [x] AC"), STR("- [ ] AC")))),
                 hash);
}

bool legacy_load(const char *root, const char *slug, struct run *run, struct err *err)
{
    struct arena *arena = run->arena;
    const char *path = state_file(arena, root, slug), *base = NULL;
    struct json *state = NULL, *open = json_new_object(arena);
    if (!file_exists(path))
        return true;
    if (!legacy_read_state(arena, path, &state, err) ||
        !read_reports(root, slug, json_set_array(state, "reports"), err))
        return false;

    /* What cannot be pinned now leaves a run that can be read and superseded, but not approved. */
    struct pinned pinned = { 0 };
    const char *spec_file = spec_path(arena, root, slug);
    bool same = spec_read(arena, root, spec_file, &pinned.spec, NULL) &&
                is_same_spec(arena, &pinned.spec, json_get_cstr(state, "specHash"));
    if (!same)
        pinned.spec = (struct spec){ spec_file };
    if (!project_read(arena, root, &pinned.project, NULL))
        pinned.project = (struct project){ 0 };
    pinned.spec.hash = json_get_cstr(state, "specHash");
    run_pin(open, &pinned, false);

    json_set_cstr(open, "subject", format(arena, "import %s", slug));
    json_set_cstr(open, "slug", slug);
    json_set_cstr(open, "root", root);
    json_set_cstr(open, "mode", json_get_or(state, "mode", mode_names[MODE_FIX_ONLY]));
    LIST_EACH (name, LIST("runId", "startedAt", "iteration", "maxIterations"))
        json_set(open, name, json_get(state, name));
    json_set_int(open, "maxActions", DEFAULT_MAX_ACTIONS);
    json_set_cstr(open, "base", tree_head(arena, root, &base, NULL) ? base : NULL);
    json_set(open, "imported", state);
    run_apply(run, (struct run_entry){ .verb = "run.open", .body = open });
    return true;
}
