/* ci-doctor: GitHub Actions workflows, and the actions that a repository defines. */
#include "base/file.h"
#include "base/path.h"
#include "base/regex.h"
#include "base/yaml.h"
#include "doctors/files.h"

static const struct doctor_rule
    unreadable = { "workflow_invalid", SEVERITY_ERROR, "Correct the file; GitHub cannot run it either." },
    retired_runner = { "retired_runner", SEVERITY_ERROR,
                       "Use a current image, such as ubuntu-24.04, macos-15 or windows-2025." },
    retired_runtime = { "retired_runtime", SEVERITY_ERROR, "Move to a release that runs on Node 24." },
    old_runtime = { "deprecated_runtime", SEVERITY_WARNING, "Move to a release that runs on Node 24." },
    retired_command = { "retired_command", SEVERITY_WARNING,
                        "Write to $GITHUB_OUTPUT, $GITHUB_STATE, $GITHUB_ENV or $GITHUB_PATH." },
    unpinned = { "unpinned_action", SEVERITY_ERROR,
                 "Pin it to a whole commit hash, or an image to its digest." },
    unpinned_own = { "unpinned_action", SEVERITY_WARNING, "Pin it to a whole commit hash." },
    broad = { "broad_permissions", SEVERITY_ERROR,
              "Start from 'permissions: {contents: read}', and give each job only what it writes." },
    unset = { "default_permissions", SEVERITY_WARNING, "Add 'permissions: {contents: read}' at the top." };

#define RETIRED_RUNNERS \
    "(?i)^(?:ubuntu-(?:16|18|20)\\.04|windows-201[69]|macos-(?:10\\.15|1[123])(?:\\.0|-x?large|-xl)?)$"

/* The first major version of each on Node 20, and on Node 24. */
static const struct {
    const char *name;
    long node20, node24;
} releases[] = {
    { "actions/checkout", 4, 5 },
    { "actions/setup-node", 4, 5 },
    { "actions/setup-python", 5, 6 },
    { "actions/setup-go", 5, 6 },
    { "actions/setup-java", 4, 5 },
    { "actions/setup-dotnet", 4, 5 },
    { "actions/cache", 4, 5 },
    { "actions/upload-artifact", 4, 6 },
    { "actions/download-artifact", 4, 7 },
    { "actions/github-script", 7, 8 },
};

struct workflow {
    struct report *report;
    const char *file;
    struct regex *retired_runner, *matrix_key, *old_command, *pinned;
};

static struct place at(const struct workflow *workflow, const struct json *value)
{
    return (struct place){ workflow->file, value->line };
}

static void check_uses(const struct workflow *workflow, const struct json *uses)
{
    struct str version = str_trim(json_str(uses)), name = { 0 };
    if (!version.len || *version.ptr == '.' || regex_find(workflow->pinned, version, 0))
        return;
    str_next(&version, '@', &name);
    bool by_github = str_starts_nocase(name, STR("actions/")) || str_starts_nocase(name, STR("github/"));
    report_add(workflow->report, by_github ? &unpinned_own : &unpinned, at(workflow, uses),
               "%s can change under this workflow", json_cstr(uses));
    long major = str_skip(&version, STR("v")) ? strtol(version.ptr, NULL, 10) : 0;
    for (size_t i = 0; major && i < ARRAY_SIZE(releases); i++)
        if (str_eq_nocase(name, str_of(releases[i].name)) && major < releases[i].node24)
            report_add(workflow->report, major < releases[i].node20 ? &retired_runtime : &old_runtime,
                       at(workflow, uses), "%s is made for Node %s; v%ld is the first for Node 24",
                       json_cstr(uses), major < releases[i].node20 ? "16 or older" : "20",
                       releases[i].node24);
}

static void check_steps(const struct workflow *workflow, const struct json *steps)
{
    JSON_EACH (step, steps) {
        check_uses(workflow, json_get(step, "uses"));
        if (regex_find(workflow->old_command, json_get_str(step, "run"), 0))
            report_add(workflow->report, &retired_command, at(workflow, json_get(step, "run")),
                       "%.*s is retired", STR_ARG(regex_group(workflow->old_command, 0)));
    }
}

/* A label, a list of them, {labels}, or a value of the matrix. */
static void check_runner(const struct workflow *workflow, const struct json *runner,
                         const struct json *matrix)
{
    JSON_EACH (label, runner)
        check_runner(workflow, label, matrix);
    if (regex_find(workflow->retired_runner, str_trim(json_str(runner)), 0))
        report_add(workflow->report, &retired_runner, at(workflow, runner), "GitHub no longer has %s runners",
                   json_cstr(runner));
    if (!matrix || !regex_find(workflow->matrix_key, json_str(runner), 0))
        return;
    struct str key = regex_group(workflow->matrix_key, 1);
    check_runner(workflow, json_lookup(matrix, key), NULL);
    JSON_EACH (extra, json_get(matrix, "include"))
        check_runner(workflow, json_lookup(extra, key), NULL);
}

static void check_permissions(const struct workflow *workflow, const struct json *permissions,
                              size_t jobs_given)
{
    if (str_eq_nocase(str_trim(json_str(permissions)), STR("write-all")))
        report_add(workflow->report, &broad, at(workflow, permissions),
                   "write-all lets every step change the repository");
    JSON_EACH_MEMBER (scope, jobs_given > 1 ? permissions : NULL)
        if (str_eq_nocase(str_trim(json_str(scope->value)), STR("write")))
            report_add(workflow->report, &broad, at(workflow, scope->value), "%zu jobs may all write %s",
                       jobs_given, scope->key.ptr);
}

static void check_workflow(const struct workflow *workflow, const struct json *root)
{
    const struct json *permissions = json_get(root, "permissions"), *runs = json_get(root, "runs"),
                      *runtime = json_get(runs, "using");
    size_t inheriting = 0;
    if (!runs && !json_is(json_get(root, "jobs"), JSON_OBJECT))
        report_add(workflow->report, &unreadable, (struct place){ workflow->file, 1 }, "it has no 'jobs'");
    if (json_cstr(runtime) && among(json_cstr(runtime), "node12 node16 node20"))
        report_add(workflow->report, equal(json_cstr(runtime), "node20") ? &old_runtime : &retired_runtime,
                   at(workflow, runtime), "this action runs on %s", json_cstr(runtime));
    check_steps(workflow, json_get(runs, "steps"));
    JSON_EACH (job, json_get(root, "jobs")) {
        inheriting += !json_get(job, "permissions");
        check_runner(workflow, json_get(job, "runs-on"), json_path(job, "strategy.matrix"));
        check_permissions(workflow, json_get(job, "permissions"), 1);
        check_uses(workflow, json_get(job, "uses"));
        check_steps(workflow, json_get(job, "steps"));
    }
    check_permissions(workflow, permissions, inheriting);
    if (inheriting && !permissions)
        report_add(workflow->report, &unset, (struct place){ workflow->file, 1 },
                   "jobs get the repository's default permissions, which may allow writing");
}

static bool find_workflows(struct arena *arena, const char *target, struct strings *paths, struct err *err)
{
    if (!file_exists(target))
        return fail(err, ERR_NOT_FOUND, "%s does not exist", target);
    if (!is_folder(target) || equal(path_name(target), "workflows"))
        return files_below(arena, target, ".yml .yaml", paths, err);
    struct strings found = { 0 };
    LIST_EACH (name, LIST(".github", "action.yml", "action.yaml"))
        if (file_exists(path_join(arena, target, name)) &&
            !files_below(arena, path_join(arena, target, name), ".yml .yaml", &found, err))
            return false;
    LIST_EACH (path, found.items)
        if (ends_with(path_parent(arena, path), "/.github/workflows") ||
            starts_with(path_name(path), "action."))
            strings_add(arena, paths, path);
    return true;
}

bool workflows_run(struct call *call, struct err *err)
{
    struct arena *arena = call->arena;
    struct report report = report_start(call);
    struct workflow workflow = { .report = &report,
                                 .retired_runner = regex_literal(arena, RETIRED_RUNNERS),
                                 .matrix_key = regex_literal(arena, "\\bmatrix\\.([\\w-]+)"),
                                 .old_command =
                                     regex_literal(arena, "::(?:set-output|save-state|set-env|add-path)\\b"),
                                 .pinned =
                                     regex_literal(arena, "@(?:[[:xdigit:]]{40}|sha256:[[:xdigit:]]{64})$") };
    struct strings paths = { 0 };
    if (!find_workflows(arena, doctor_target(call), &paths, err))
        return false;
    LIST_EACH (path, paths.items) {
        struct json *root = NULL;
        workflow.file = report_path(&report, path);
        report.checked++;
        if (yaml_read_file(arena, path, &root, err)) {
            check_workflow(&workflow, root);
            continue;
        }
        size_t line =
            starts_with(err->message, path) ? strtoul(err->message + strlen(path) + 1, NULL, 10) : 0;
        report_add(&report, &unreadable, (struct place){ workflow.file, line }, "%s", err->message);
    }
    return report_finish(&report, "workflow");
}
