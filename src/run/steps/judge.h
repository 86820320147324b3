/* What stands between some work and its approval. Objections are [{rule, verdict, message}]. */
#pragma once

#include "command/verdict.h"
#include "run/store.h"

PRINTF_LIKE(4, 5) void objection_add(struct json *objections, const char *rule, enum verdict verdict,
                                     const char *pattern, ...);
/* MATCH if there are none. */
enum verdict objections_verdict(const struct json *objections);
/* Their messages, a line each. */
const char *objections_text(struct arena *arena, const struct json *objections);

/* These three are the judgement that a run and CI share. `changes` is from tree_changes. */
void judge_checks(struct json *objections, const struct json *verification);
void judge_scopes(struct json *objections, const struct pinned *pinned);
void judge_surface(struct json *objections, const struct json *changes, const char *const *allowed,
                   const char *const *excluded);

/* Objects unless this iteration's latest check saw exactly this tree. */
void judge_freshness(struct json *objections, const struct run *run, const struct tree *tree);
/* What approval needs of the record itself. It reads no file, so a packet can be judged by it too. */
void judge_evidence(struct json *objections, const struct run *run, const struct tree *tree);
/* Everything that approval needs, short of the owner's sign-off. */
struct json *judge_run(const struct run *run, const struct tree *tree);

/* What the owner signs to approve this tree. */
const char *sign_off_statement(const struct run *run, const struct tree *tree);

/* The first few paths of a list of changes, for a message. */
const char *changes_text(struct arena *arena, const struct json *changes);
