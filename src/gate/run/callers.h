/*
 * Which host session a command of Telos's is run for. The command cannot see who started it, so the gate
 * leaves a note when it lets through a host's call that names it, and the command looks for that note.
 * Subagents share their parent's session id.
 */
#pragma once

#include "command/call.h"
#include "gate/run/own_commands.h"

MUST_USE bool callers_announce(struct arena *arena, const struct action *action, const char *receipt_id,
                               const struct own_commands *commands, struct err *err);

/*
 * Removes the notes of one call, or without an id all of the session's. A note for `run start` stays, because
 * a start that needs the owner is repeated at their terminal, and must still bind the agent.
 */
void callers_withdraw(struct arena *arena, const char *session, const char *receipt_id);
/* Removes the session's notes for `run start`, once a start has bound it or its next turn begins. */
void callers_withdraw_start(struct arena *arena, const char *session);

/* The session that most recently announced this call's command, or NULL. */
const char *callers_find(struct call *call);
