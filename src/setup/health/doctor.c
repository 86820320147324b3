#include "setup/health/doctor.h"

#include "anchor/commands/commands.h"
#include "command/verdict.h"
#include "gate/checkups.h"
#include "ledger/checkups.h"
#include "run/spec/checkups.h"
#include "setup/health/hosts.h"

static checkup *const checkups[] = {
    state_checkup,   recorder_key_checkup, ledger_checkup, owner_key_checkup, policy_checkup,
    sandbox_checkup, snapshots_checkup,    hosts_checkup,  project_checkup,   anchor_checkup,
};

bool doctor_run(struct call *call, struct err *err)
{
    (void)err;
    for (size_t i = 0; i < ARRAY_SIZE(checkups); i++) {
        call_progress(call, (int64_t)i, ARRAY_SIZE(checkups), "checking");
        checkups[i](call);
    }
    enum verdict verdict = VERDICT_NO_CHECKS;
    JSON_EACH (check, json_get(call->result, "checks"))
        verdict = verdict_fold(verdict, equal(json_get_cstr(check, "status"), "failed") ? VERDICT_DRIFT
                                                                                        : VERDICT_MATCH);
    json_set_verdict(call->result, verdict);
    return true;
}

void doctor_show(const struct json *result, struct screen *screen)
{
    JSON_EACH (check, json_get(result, "checks")) {
        const char *status = json_get_or(check, "status", "");
        screen_add(screen, equal(status, "absent") ? STYLE_DIM : style_of(status), "%-8s ", status);
        screen_line(screen, STYLE_PLAIN, "%-14s %s", json_get_or(check, "name", ""),
                    json_get_or(check, "detail", ""));
    }
    const char *verdict = json_get_or(result, "verdict", "");
    screen_line(screen, style_of(verdict), "%s", verdict);
}
