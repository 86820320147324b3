#include "run/steps/actor.h"

#include "base/text/encoding.h"
#include "base/text/text.h"
#include "command/terminal.h"
#include "ledger/keys.h"
#include "owner/key.h"
#include "policy/policy.h"
#include "secrets/redact.h"

static int64_t limit_of(const struct policy *policy, const char *name, int64_t fallback)
{
    return MAX(json_int(policy_setting(policy, name), fallback), 1);
}

bool run_policy_read(struct call *call, struct run_policy *runs, struct err *err)
{
    struct policy policy;
    if (!policy_load(call->arena, call_project_root(call), &policy, err))
        return false;
    *runs = (struct run_policy){ .sign_off = policy_flag(&policy, "runs.sign_off", false),
                                 .max_iterations =
                                     limit_of(&policy, "runs.max_iterations", DEFAULT_MAX_ITERATIONS),
                                 .max_actions = limit_of(&policy, "runs.max_actions", DEFAULT_MAX_ACTIONS) };
    return true;
}

struct json *actor_of(struct call *call)
{
    struct json *actor = json_new_object(call->arena);
    json_set_cstr(actor, "who", call->from_agent ? "agent" : "shell");
    json_set_cstr(actor, "session", call->session);
    /* Redacted now, since the owner may sign it before the ledger stores it. */
    if (arg_given(call, "by"))
        json_set_str(actor, "name", redact(call->arena, str_of(arg_text(call, "by"))));
    return actor;
}

const char *actor_origin(const struct json *actor)
{
    return equal(json_get_cstr(actor, "who"), "owner") ? "user" : "claimed";
}

bool actor_become_owner(struct call *call, struct json *actor, const char *need, const char *statement,
                        struct err *err)
{
    /* Agents may run these commands too, so none of them offers to make the key. */
    bool has_key = owner_key_exists(call->arena);
    if (call->from_agent || !terminal_present() || !has_key)
        return fail(err, ERR_DENIED, "%s needs the owner, who can run %s'telos %s' at a terminal", need,
                    has_key ? "" : "'telos keys init' and then ", call->command->name);
    AUTO(keypair_wipe) struct keypair keypair = { 0 };
    call_output(call,
                str_of(format(call->arena, "To sign: %s\n", text_visible(call->arena, str_of(statement)))));
    if (!owner_unlock(call->arena, &keypair, err))
        return false;
    json_set_cstr(actor, "who", "owner");
    json_set_cstr(actor, "statement", statement);
    json_set_cstr(actor, "public_key", hex_encode(call->arena, BYTES(keypair.public_key.bytes)));
    owner_sign(&keypair, actor);
    return true;
}

bool actor_signed(struct arena *arena, const struct json *actor, const char *statement,
                  struct public_key *key)
{
    struct json *covered = json_copy(arena, actor);
    struct str signature;
    return equal(json_get_cstr(actor, "statement"), statement) && json_remove(covered, "signature") &&
           public_key_parse(arena, json_get_str(actor, "public_key"), key, NULL) &&
           base64_decode(arena, json_str(json_path(actor, "signature.sig")), BASE64, &signature) &&
           signature_valid(key, json_dump(arena, covered, JSON_CANONICAL), signature);
}
