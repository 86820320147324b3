#include "gate/guarded.h"

#include "gate/gate.h"
#include "gate/sandbox.h"
#include "ledger/redact.h"

extern char **environ; // NOLINT(readability-redundant-declaration): macOS does not declare it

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
    *run = (struct guarded_run){ .loopback_only = sandbox_wants_loopback(&policy, true) };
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
    struct outcome outcome = { run->result.timed_out, run->result.exit_code, run->result.out, !started };
    if (!gate_end_call(arena, &action, admission.receipt, &outcome, NULL, err))
        return false;
    return started || fail(err, fault.code, "%s", fault.message);
}
