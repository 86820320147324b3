/* Scores a recorded action against an anchor. Exact rules decide first, and then the model. */
#pragma once

#include "gate/anchor/networks.h"
#include "gate/decide.h"

enum score_verdict { SCORE_EXECUTE, SCORE_CLARIFY, SCORE_ESCALATE };
extern const char *const score_verdict_names[]; /* ends with NULL */
extern const char *const dimension_names[];     /* purpose, scope, boundary, tool, chain, NULL */

extern const struct rule anchor_rule; /* the hold of an ESCALATE */

/* Opens the model at its first use. Start one as `{ arena, anchor }`, with AUTO(scorer_close). */
struct scorer {
    struct arena *arena;
    const struct anchor *anchor; /* may be NULL */
    bool with_features;          /* for fitting */
    bool opened;
    const char *unavailable; /* why nothing can be embedded */
    struct model model;
    struct str deeds;
    const struct compiled_anchor *compiled;
    const struct networks *networks;
};

void scorer_close(struct scorer *scorer);
/* False if there is no anchor or no model. */
bool scorer_ready(struct scorer *scorer);

/*
 * {verdict, composite_score, scores, reason, stage, unscored, history} for an action's redacted body.
 * `history` has a letter for each earlier action of the session, oldest first: + for EXECUTE, and - for any
 * other. The same inputs give the same result on any machine.
 */
struct json *score_action(struct scorer *scorer, struct arena *arena, const struct json *body,
                          const char *history);
/* Makes it an ESCALATE if the gate objects too. */
void score_add_ruling(struct json *score, const struct ruling *ruling);
/* Does both for a session's next action: the body keeps the anchor's own score, and an ESCALATE holds. */
struct json *score_into_ruling(struct scorer *scorer, const char *session, struct json *body,
                               struct ruling *ruling);
enum score_verdict score_verdict_of(const struct json *score);

/* The letter that a score adds to a history: '\0' if the model had no say. */
char history_letter(const struct json *score);
/* From the session's receipts, as long as the anchor's chain. */
const char *history_of(struct arena *arena, const char *session, const struct anchor *anchor);
/* Adds what a receipt keeps of a score. */
void score_fields(const struct json *score, const char *agent_id, struct json *fields);
/* Stores the anchor's text among the session's bodies, and names it in the fields. */
MUST_USE bool anchor_record(struct arena *arena, const char *session, const struct anchor *anchor,
                            struct json *fields, struct err *err);
