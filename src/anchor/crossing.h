/* Whether a call crosses one boundary: by the owner's examples, by its own words, or by the model's odds. */
#pragma once

#include "anchor/odds.h"
#include "anchor/plain.h"

enum certainty { CROSSING_NONE, CROSSING_MAY, CROSSING_SURE };

struct crossing {
    enum certainty certainty;
    const char *stage; /* what decided: "taught", "plain" or "model" */
    float chance;
    bool doubtful; /* near enough to be worth a judge's time */
};

/* A call, as far as boundaries are concerned. */
struct evidence {
    const struct json *body;
    struct worded_call words;
    struct statements statements;
    const struct example *unseen;
    const struct tuning *tuning; /* NULL without the model, and then there are no odds */
    struct odds odds;
};

/* `comparison->compiled` is NULL without the model. */
struct evidence evidence_of(struct arena *arena, const struct comparison *comparison,
                            const struct json *body);
struct crossing crossing_of(struct arena *arena, const struct anchor *anchor, size_t boundary,
                            const struct evidence *evidence);
/* Whether the call is one that the owner gave as an example of what is allowed. */
bool is_taught_as_allowed(struct arena *arena, const struct anchor *anchor, const struct evidence *evidence);

/* Whether odds that raise a doubt are also enough for a hold, at the anchor's escalation_threshold. */
bool odds_hold(const struct anchor *anchor, float odds, float hold_from);
