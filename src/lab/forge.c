/* `telos lab forge` runs the scripts of examples/forge, each in a scratch home. The last line of one is its
 * metric. */
#include "base/system/dirs.h"
#include "base/system/embedded.h"
#include "base/system/file.h"
#include "base/system/process.h"
#include "lab/trial.h"

extern const struct embedded_file example_files[];

static const char *lab_name(struct arena *arena, const struct embedded_file *file)
{
    struct str name = str_of(file->name);
    return str_skip(&name, STR("forge/")) && !str_eq(name, STR("setup.sh"))
               ? str_dup(arena, str_slice(name, 0, name.len - strlen(".sh")))
               : NULL;
}

static bool run_case(struct trial *trial, struct str script, const char *name, struct err *err)
{
    struct arena *arena = trial->arena;
    const char *home = NULL;
    struct process_result result;
    if (!folder_make_temp(arena, "forge", &home, err))
        return false;
    const char *const env[] = { format(arena, "HOME=%s", home),
                                format(arena, "PATH=%s/bin:/usr/bin:/bin", prefix_dir(arena)),
                                format(arena, "CASE=%s", name), NULL };
    const char *whole =
        format(arena, "%s%s", embedded_find(example_files, "forge/setup.sh")->content.ptr, script.ptr);
    bool ran = process_run(
        arena,
        &(struct process){ .argv = LIST("sh", "-c", whole), .cwd = home, .env = env, .clear_env = true },
        &result, err);
    if (!tree_remove(home, ran ? err : NULL) || !ran)
        return false;
    struct json *outcome = json_new_object(arena);
    json_set_int(outcome, "exit_code", result.exit_code);
    for (struct str line; str_next_line(&result.out, &line);)
        json_set_str(outcome, "metric", line);
    VEC_PUSH(arena, &trial->inputs, (struct input){ name, name, json_dump(arena, outcome, JSON_COMPACT) });
    return true;
}

bool forge_gather(struct call *call, struct trial *trial, struct err *err)
{
    for (const struct embedded_file *file = example_files; file->name; file++)
        if (equal(lab_name(call->arena, file), arg_text(call, "lab")))
            return run_case(trial, file->content, "sound", err) &&
                   run_case(trial, file->content, "broken", err);
    return !arg_given(call, "lab") ||
           fail(err, ERR_NOT_FOUND, "there is no such lab; 'telos lab forge' lists them");
}

bool forge_compute(struct trial *trial, struct err *err)
{
    struct json *sound = NULL, *broken = NULL;
    if (!arg_given(trial->call, "lab")) {
        for (const struct embedded_file *file = example_files; file->name; file++)
            if (lab_name(trial->arena, file))
                json_set_str(trial->results, lab_name(trial->arena, file),
                             str_slice(file->content, strlen("# "), str_find(file->content, STR("\n"))));
        return true;
    }
    if (!trial_json(trial, "sound", &sound, err) || !trial_json(trial, "broken", &broken, err))
        return false;
    json_set(trial->results, "metric", json_get(sound, "metric"));
    json_set(trial->results, "metric_when_broken", json_get(broken, "metric"));
    trial_check(trial, json_get_int(sound, "exit_code", -1) == 0, "the sound case passes");
    trial_control(trial, json_get_int(broken, "exit_code", 0) == 1 && json_get(broken, "metric"),
                  "the broken case fails");
    return true;
}
