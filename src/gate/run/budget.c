#include "gate/run/budget.h"

#include "contract/trail.h"

bool budget_count(const struct facts *facts, const struct action *action, bool is_allowed, struct err *err)
{
    const struct run *run = &facts->run;
    const struct authority *authority = &facts->authority;
    if (!run->open || authority->is_own_step || authority->is_spent)
        return true;

    struct arena *arena = run->arena;
    AUTO(session_close) struct session session = { .fd = -1 };
    AUTO(reader_close) struct reader reader = { .fd = -1 };
    if (!session_open(arena, run->session, &session, err) || !reader_open(&reader, run->session, err))
        return false;

    struct json *fields = json_new_object(arena), *body = json_new_object(arena);
    json_set_cstr(fields, "origin", "observed");
    json_set_int(fields, "iteration", run->iteration);
    trail_mark(&reader, fields);
    json_set_int(fields, "count", run_count_actions(&reader, run->actions) + 1);
    json_set_bool(fields, "observes",
                  is_allowed && (authority->is_read_only || authority->is_pinned_command));
    json_set_cstr(fields, "host_session", action->session);
    json_set_cstr(body, "subject", action_subject(arena, action));
    struct receipt receipt = action_receipt(arena, action);
    receipt.verb = format(arena, "action.%s", action_kind_names[action->kind]);
    receipt.status = is_allowed ? STATUS_APPROVED : STATUS_REFUSED;
    receipt.fields = fields;
    receipt.body = body;
    return session_append(&session, &receipt, NULL, err);
}
