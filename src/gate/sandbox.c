#include "gate/sandbox.h"

#include <unistd.h>

#include "base/dirs.h"
#include "base/file.h"
#include "base/path.h"
#include "base/yaml.h"
#include "gate/gate.h"
#include "gate/paths.h"
#include "gate/places.h"
#include "ledger/redact.h"
#include "ledger/state.h"

extern char **environ; // NOLINT(readability-redundant-declaration): macOS does not declare it

static void add_existing(struct arena *arena, struct strings *paths, const char *folder, const char *name)
{
    if (folder && file_exists(path_join(arena, folder, name)))
        strings_add(arena, paths, path_resolve(arena, folder, name));
}

static bool holds_any(const char *path, const struct strings *paths)
{
    LIST_EACH (other, paths->items)
        if (path_within(other, path))
            return true;
    return false;
}

/* Landlock can only grant, so a folder that holds an exception is granted entry by entry. */
static void grant_except(struct arena *arena, struct jail *jail, const char *path, bool writable,
                         const struct strings *except)
{
    struct strings names = { 0 };
    if (!holds_any(path, except))
        VEC_PUSH(arena, &jail->grants, (struct jail_grant){ path, writable });
    else if (list_index(except->items, path) < 0 && folder_list(arena, path, &names, NULL))
        LIST_EACH (name, names.items)
            grant_except(arena, jail, path_join(arena, path, name), writable, except);
}

static struct strings hidden_paths(struct arena *arena, const struct policy *policy, const char *state,
                                   const char *project)
{
    struct strings found = { 0 }, names = { 0 }, hidden = { 0 }, shown = { 0 };
    LIST_EACH (secret, home_secrets)
        add_existing(arena, &found, home_dir(), secret);
    LIST_EACH (name, home_dir() && folder_list(arena, home_dir(), &names, NULL) ? names.items : NULL)
        if (is_secret_path(name))
            add_existing(arena, &found, home_dir(), name);
    LIST_EACH (path, LIST("/etc/shadow", "/etc/gshadow", "/run/secrets"))
        if (access(path, R_OK) == 0)
            strings_add(arena, &found, path);
    LIST_EACH (path, policy_list(arena, policy, "sandbox.read").items)
        add_existing(arena, &shown, project, path);
    LIST_EACH (path, found.items)
        if (list_index(shown.items, path) < 0)
            strings_add(arena, &hidden, path);
    add_existing(arena, &hidden, state, "");
    return hidden;
}

/* A linked work tree keeps its git data in the main one. */
static void add_git_data(struct arena *arena, struct strings *writable, const char *project)
{
    struct str link;
    if (is_file(path_join(arena, project, ".git")) &&
        file_read(arena, path_join(arena, project, ".git"), 4 * KIB, &link, NULL) &&
        str_skip(&link, STR("gitdir:"))) {
        const char *folder = path_resolve(arena, project, str_dup(arena, str_trim(link))),
                   *common = strstr(folder, "/.git/");
        if (common)
            strings_add(arena, writable,
                        str_dup(arena, (struct str){ folder, (size_t)(common - folder) + strlen("/.git") }));
    }
}

/* Nothing new can be made directly in a folder that is granted entry by entry, so programs are sent below it.
 */
static bool redirect_into(struct arena *arena, struct sandbox *sandbox, const char *variable,
                          const char *folder, const struct strings *except, struct err *err)
{
    const char *real = path_resolve(arena, NULL, folder),
               *own = format(arena, "%s/telos-sandbox-%u", real, geteuid());
    if (!holds_any(real, except))
        return true;
    strings_add(arena, &sandbox->env, format(arena, "%s=%s", variable, own));
    return folder_make(arena, own, 0700, err);
}

bool sandbox_plan(struct arena *arena, const struct policy *policy, const char *project,
                  const char *const *writable, bool loopback_only, struct sandbox *sandbox, struct err *err)
{
    const char *state = NULL, *cache = cache_dir(arena) ? path_parent(arena, cache_dir(arena)) : NULL;
    *sandbox = (struct sandbox){ .jail.loopback_only = loopback_only };
    if (!state_folder(arena, "", &state, err) || (cache && !folder_make(arena, cache, 0700, err)))
        return false;
    struct strings hidden = hidden_paths(arena, policy, state, project), kept = { 0 }, kept_from_temp = { 0 },
                   own = { 0 }, temps = { 0 };
    strings_add_list(arena, &kept, hidden.items);
    add_existing(arena, &kept, config_dir(arena), "");
    strings_add_list(arena, &kept_from_temp, kept.items);
    add_existing(arena, &kept_from_temp, home_dir(), "");

    add_existing(arena, &own, project, "");
    add_existing(arena, &own, cache, "");
    add_git_data(arena, &own, project);
    LIST_EACH (name, home_caches)
        add_existing(arena, &own, home_dir(), name);
    LIST_EACH (name, LIST(".gradle", ".cargo/.package-cache", ".cargo/.package-cache-mutate",
                          ".cargo/.global-cache"))
        add_existing(arena, &own, home_dir(), name);
    LIST_EACH (name, LIST("null", "zero", "full", "random", "urandom", "tty", "ptmx", "pts"))
        add_existing(arena, &own, "/dev", name);
    LIST_EACH (path, policy_list(arena, policy, "sandbox.write").items)
        add_existing(arena, &own, project, path);
    LIST_EACH (path, writable)
        add_existing(arena, &own, project, path);
    LIST_EACH (path, LIST(temp_dir(), "/tmp", "/var/tmp", "/dev/shm"))
        add_existing(arena, &temps, path, "");
    if (!redirect_into(arena, sandbox, "TMPDIR", temp_dir(), &kept_from_temp, err) ||
        (cache && !redirect_into(arena, sandbox, "XDG_CACHE_HOME", cache, &kept, err)))
        return false;

    grant_except(arena, &sandbox->jail, "/", false, &hidden);
    LIST_EACH (path, temps.items)
        grant_except(arena, &sandbox->jail, path, true, &kept_from_temp);
    LIST_EACH (path, own.items) {
        bool is_hidden = false;
        LIST_EACH (secret, kept.items)
            is_hidden = is_hidden || path_within(path, secret);
        if (!is_hidden)
            grant_except(arena, &sandbox->jail, path, true, &kept);
    }
    return true;
}

struct launch {
    const struct process *process;
    struct sandbox sandbox;
};

static bool enter(void *context, struct err *err)
{
    return jail_enter(&((struct launch *)context)->sandbox.jail, err);
}

static bool pass_output(void *context, struct str bytes)
{
    const struct process *process = ((struct launch *)context)->process;
    return process->on_output(process->context, bytes);
}

bool sandbox_probe(struct arena *arena, bool loopback_only, struct err *err)
{
    struct launch launch = { .sandbox.jail.loopback_only = loopback_only };
    struct process_result result;
    VEC_PUSH(arena, &launch.sandbox.jail.grants, (struct jail_grant){ "/" });
    return process_run(arena, &(struct process){ LIST("true"), .before_exec = enter, .context = &launch },
                       &result, err);
}

static bool wants_loopback(const struct policy *policy, bool fallback)
{
    const char *network = yaml_text(policy_setting(policy, "sandbox.network"));
    return network ? equal(network, "loopback") : fallback;
}

static void remove_secret_variables(struct arena *arena, struct strings *env)
{
    for (char **entry = environ; *entry; entry++) {
        struct str text = str_of(*entry), name = { *entry, strcspn(*entry, "=") }, secret;
        if (is_secret_name(name) || secret_find(text, &(size_t){ 0 }, &secret))
            strings_add(arena, env, str_dup(arena, name));
    }
}

bool run_guarded(struct call *call, const char *command, const struct process *process,
                 struct guarded_run *run, struct err *err)
{
    struct arena *arena = call->arena;
    struct action action =
        action_of_command(arena, call->session, process->cwd ? process->cwd : ".", command);
    struct launch launch = { process };
    struct policy policy;
    struct admission admission;
    action.project = call_project_root(call);
    if (!policy_load(arena, action.project, &policy, err))
        return false;
    *run = (struct guarded_run){ .loopback_only = wants_loopback(&policy, true) };
    if (!sandbox_plan(arena, &policy, action.project, NULL, run->loopback_only, &launch.sandbox, err) ||
        !gate_admit(arena, call->table, &action, 0, &admission, err) || !admission_check(&admission, err))
        return false;
    run->receipt = admission.receipt;

    struct process confined = *process;
    remove_secret_variables(arena, &launch.sandbox.env);
    strings_add_list(arena, &launch.sandbox.env, process->env);
    confined.env = launch.sandbox.env.items;
    confined.before_exec = enter;
    confined.on_output = process->on_output ? pass_output : NULL;
    confined.context = &launch;
    struct err fault = { 0 };
    bool started = run->sandboxed = process_run(arena, &confined, &run->result, &fault);
    if (fault.code == ERR_UNAVAILABLE && policy_flag(&policy, "sandbox.required", true))
        return fail(err, ERR_UNAVAILABLE,
                    "%s. To run an agent's commands without it, the owner sets sandbox.required to false in "
                    "policy.yml",
                    fault.message);
    if (fault.code == ERR_UNAVAILABLE) {
        confined.before_exec = NULL;
        run->loopback_only = false;
        started = process_run(arena, &confined, &run->result, &fault);
    }
    if (!started)
        return fail(err, fault.code, "%s", fault.message);
    return gate_record_outcome(
        arena, &action, &(struct outcome){ run->result.timed_out, run->result.exit_code, run->result.out },
        err);
}

bool sandbox_run(struct call *call, struct err *err)
{
    struct arena *arena = call->arena;
    struct strings argv = arg_list(call, "command");
    struct policy policy;
    struct sandbox sandbox;
    if (!policy_load(arena, call_project_root(call), &policy, err))
        return false;
    bool loopback_only = arg_given(call, "network") ? equal(arg_text(call, "network"), "loopback")
                                                    : wants_loopback(&policy, false);
    if (!sandbox_plan(arena, &policy, call_project_root(call), arg_list(call, "write").items, loopback_only,
                      &sandbox, err) ||
        !jail_enter(&sandbox.jail, err))
        return false;
    LIST_EACH (change, sandbox.env.items)
        putenv((char *)change);
    execvp(argv.items[0], (char *const *)argv.items);
    return fail_errno(err, "cannot run %s", argv.items[0]);
}
