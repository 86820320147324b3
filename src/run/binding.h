/*
 * Which host session a run binds. A command cannot see the session that called it, so the hook leaves a
 * claim when it sees a start go by, and the start takes it. Subagents share their parent's session id.
 */
#pragma once

#include "base/call.h"

/* What tells this caller from its neighbours: TELOS_SESSION, else its MCP server. A plain shell has NULL. */
const char *caller_session(const struct call *call);

/* The ledger session of the run that binds this session, or NULL. One system call when there is none. */
const char *bound_run(struct arena *arena, const char *session);
MUST_USE bool bound_sessions(struct arena *arena, const char *run_session, struct strings *bound,
                             struct err *err);
MUST_USE bool binding_make(struct arena *arena, const char *session, const char *run_session,
                           struct err *err);
MUST_USE bool bindings_move(struct arena *arena, const char *from_run, const char *to_run, struct err *err);
void binding_drop(struct arena *arena, const char *session);

/* `name` is the slug or the goal, or NULL where the shell has yet to work it out. */
MUST_USE bool claim_leave(struct arena *arena, const char *session, const char *folder, const char *name,
                          struct err *err);
void claim_drop(struct arena *arena, const char *session);
/* The session that most recently asked for a start with this slug or goal, or NULL. */
const char *claim_find(struct arena *arena, const char *root, const char *name);
