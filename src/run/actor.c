#include "run/actor.h"

bool run_policy_read(struct call *call, struct run_policy *policy, struct err *err)
{
    (void)call;
    (void)err;
    *policy = (struct run_policy){ false, DEFAULT_MAX_ITERATIONS, DEFAULT_MAX_ACTIONS };
    return true;
}

struct json *actor_of(struct call *call)
{
    struct json *actor = json_new_object(call->arena);
    json_set_cstr(actor, "who", call->from_agent ? "agent" : "shell");
    json_set_cstr(actor, "session", call->session);
    json_set_optional(actor, "name", arg_text(call, "by"));
    return actor;
}

const char *actor_origin(const struct json *actor)
{
    return equal(json_get_cstr(actor, "who"), "owner") ? "user" : "claimed";
}

bool actor_become_owner(struct call *call, struct json *actor, const char *need, const char *statement,
                        struct err *err)
{
    (void)actor;
    (void)statement;
    return fail(err, ERR_DENIED, "%s needs the owner, who can run 'telos %s' at a terminal", need,
                call->command->name);
}
