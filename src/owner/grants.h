/* Grants: the owner's signed, expiring leave for Telos's own control verbs, within a tier and a scope. */
#pragma once

#include "command/call.h"
#include "ledger/receipt.h"

struct tier_limits {
    int64_t longest_ms;
    int64_t approval_window_ms; /* 0: its actions are not held */
};
extern const struct tier_limits tier_limits[];

/* In a grant: every browser verb of its tier, but for attach and eval. */
#define BROWSER_VERBS "browser.*"
/* Among a grant's origins: this machine, on any port. */
#define LOOPBACK_ORIGINS "loopback"
/* Set in the grant of `telos grant loopback`, which lasts a working day and opens password fields. */
#define GRANT_OWN_APP "own_app"
#define WORKING_DAY_MS (10 * HOUR_MS)

/* "browser.text" for "browser.gettext", and so on. A grant that names one names the other. */
const char *verb_main_name(const char *verb);
/* `verb` is a main name. */
bool grant_names(const struct json *grant, const char *verb);
/* The least tier of a verb such as "browser.click". False if there is no such verb. */
bool verb_floor(const char *verb, enum tier *tier);
/* Refused under any grant. */
bool verb_reserved(const char *verb);

/* Arrays of the live grants and, if wanted, of {file, grant_id, reason} for the others. */
MUST_USE bool grants_load(struct arena *arena, struct json **live, struct json **rejected, struct err *err);
/* Whether a live grant's paths or sandbox roots hold this resolved path. Only sandbox roots are for writing.
 */
bool grants_cover_path(struct arena *arena, const char *path, bool writing);
bool grant_used_up(struct arena *arena, const struct json *grant);
/* Counts one action against the grant's max_actions. ERR_DENIED once they are used up. */
MUST_USE bool grant_spend(struct arena *arena, const struct json *grant, const char *verb, struct err *err);

bool grant_issue_run(struct call *call, struct err *err);
bool grant_loopback_run(struct call *call, struct err *err);
bool grant_status_run(struct call *call, struct err *err);
void grant_status_show(const struct json *result, struct screen *screen);
bool grant_revoke_run(struct call *call, struct err *err);
