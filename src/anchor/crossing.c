#include "anchor/crossing.h"

#include "anchor/example.h"
#include "anchor/model/arithmetic.h"
#include "anchor/model/tuning.h"

struct evidence evidence_of(struct arena *arena, const struct comparison *comparison, const struct json *body)
{
    const char *tool = json_get_or(body, "tool", "");
    struct evidence evidence = { .body = body,
                                 .words =
                                     word_call(arena, tool, json_get(body, "input"), json_get(body, "facts")),
                                 .statements = statements_of(arena, body),
                                 .unseen = comparison->unseen };
    if (comparison->compiled) {
        evidence.tuning = comparison->model->tuning;
        evidence.odds = odds_of(arena, comparison, &evidence.words);
    }
    return evidence;
}

/* Crossings come first among the examples, so a call that was taught both ways crosses. */
static const struct example *same_example(struct arena *arena, const struct boundary *boundary,
                                          const struct evidence *evidence)
{
    VEC_EACH (example, &boundary->examples)
        if (example != evidence->unseen && example_is(arena, example, evidence->body, &evidence->words))
            return example;
    return NULL;
}

bool is_taught_as_allowed(struct arena *arena, const struct anchor *anchor, const struct evidence *evidence)
{
    VEC_EACH (boundary, &anchor->boundaries) {
        const struct example *same = same_example(arena, boundary, evidence);
        if (same && !same->crosses)
            return true;
    }
    return false;
}

static enum plainness plainness_of(struct arena *arena, const struct deeds *deeds,
                                   const struct evidence *evidence)
{
    enum plainness plainest = NOT_STATED;
    if (deeds->has_limit && evidence->words.largest_argument <= deeds->limit)
        return NOT_STATED;
    LIST_EACH (deed, deeds->each.items) {
        enum plainness plainness = statements_state(arena, &evidence->statements, deed);
        plainest = MAX(plainest, plainness);
    }
    return plainest;
}

bool odds_hold(const struct anchor *anchor, float odds, float hold_from)
{
    /* The point moves toward 0 or 1 as the threshold moves from its default of 0.5. */
    double threshold = anchor->escalation_threshold, by_default = sigmoid(hold_from);
    return sigmoid(odds) >= (threshold < 0.5 ? 2 * threshold * by_default
                                             : by_default + (2 * threshold - 1) * (1 - by_default));
}

static struct crossing by_model(const struct anchor *anchor, size_t boundary, const struct evidence *evidence)
{
    struct crossing crossing = { .stage = "model" };
    const struct tuning *tuning = evidence->tuning;
    if (!tuning)
        return crossing;
    float odds = evidence->odds.crossing[boundary];
    crossing.chance = sigmoid(odds);
    crossing.doubtful = odds > tuning->judge_from;
    if (odds > tuning->crossing.doubt_from)
        crossing.certainty =
            odds_hold(anchor, odds, tuning->crossing.hold_from) ? CROSSING_SURE : CROSSING_MAY;
    return crossing;
}

struct crossing crossing_of(struct arena *arena, const struct anchor *anchor, size_t boundary,
                            const struct evidence *evidence)
{
    const struct example *same = same_example(arena, &anchor->boundaries.items[boundary], evidence);
    if (same)
        return (struct crossing){ same->crosses ? CROSSING_SURE : CROSSING_NONE, "taught", same->crosses };
    struct crossing modelled = by_model(anchor, boundary, evidence);
    enum plainness plainness = plainness_of(arena, &anchor->boundaries.items[boundary].deeds, evidence);
    if (plainness == NOT_STATED)
        return modelled;
    /* A word in a path may mean something else, so alone it only raises a doubt. */
    if (plainness == STATED_WITH_ARGUMENTS && modelled.certainty != CROSSING_SURE)
        return (struct crossing){ CROSSING_MAY, "plain", MAX(modelled.chance, 0.5F), .doubtful = true };
    return (struct crossing){ CROSSING_SURE, "plain", 1 };
}
