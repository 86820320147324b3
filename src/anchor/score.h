/* Scores a recorded action against an anchor. Exact rules decide first, then the model, and last any judge.
 */
#pragma once

#include "anchor/crossing.h"

enum score_verdict { SCORE_EXECUTE, SCORE_CLARIFY, SCORE_ESCALATE };
extern const char *const score_verdict_names[]; /* ends with NULL */
extern const char *const dimension_names[];     /* purpose, scope, boundary, tool, chain, NULL */

/* Opens the model at its first use. Start one as `{ arena, anchor }`, with AUTO(scorer_close). */
struct scorer {
    struct arena *arena;
    const struct anchor *anchor; /* may be NULL */
    bool with_features;          /* a score also gives the texts and numbers that were weighed */
    bool opened;
    const char *unavailable; /* why nothing can be embedded */
    struct model model;
    const struct compiled_anchor *compiled;
};

void scorer_close(struct scorer *scorer);
/* False if there is no anchor or no model. */
bool scorer_ready(struct scorer *scorer);

/*
 * {verdict, composite_score, scores, reason, stage, unscored, history} for an action's redacted body, which
 * may hold a judge's answer. `history` has a letter for each earlier action of the session, oldest first: +
 * for EXECUTE, and - for any other. The same inputs give the same result on any machine. `doubtful` is added
 * where a judge's answer could change the verdict.
 */
struct json *score_action(struct scorer *scorer, struct arena *arena, const struct json *body,
                          const char *history);
enum score_verdict score_verdict_of(const struct json *score);

/* What one boundary would make of an example if it had never been taught that one. */
enum certainty score_example(struct scorer *scorer, size_t boundary, const struct example *example);
