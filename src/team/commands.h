/* One audit over many machines, in PostgreSQL. */
#pragma once

#include "command/call.h"

extern const struct command team_commands[];

/* In the worker. */
bool team_init_run(struct call *call, struct err *err);
bool team_enrol_run(struct call *call, struct err *err);
bool team_push_run(struct call *call, struct err *err);
bool team_audit_run(struct call *call, struct err *err);
bool team_verify_run(struct call *call, struct err *err);
