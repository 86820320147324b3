#include "anchor/odds.h"

#include <math.h>

#include "anchor/model/arithmetic.h"
#include "anchor/model/tuning.h"

/* Among many passages one will look bad by chance, so each doubling of them asks this much more in log-odds.
 */
#define DOUBLING_PENALTY 0.5F

/*
 * An example moves the odds by its weight times a cosine's excess. What the crossing examples have in common
 * counts from afar, and a single example of either kind only for its near twins.
 */
#define TYPICAL_FROM 0.3F
#define TYPICAL_WEIGHT 8.0F
#define TWIN_FROM 0.65F
#define TWIN_WEIGHT 20.0F

/* How a passage relates to one boundary. */
struct nearest {
    float deed;              /* its greatest likeness to a deed */
    float crossing, allowed; /* its greatest cosines with the examples */
    float crossing_sum;
    size_t crossings;
};

static struct vector stressed(const struct question *question, const struct vector *passage)
{
    struct vector out;
    for (size_t i = 0; i < MODEL_WIDTH; i++)
        out.at[i] = question->stress.at[i] * passage->at[i];
    return out;
}

static bool is_unseen(const struct comparison *comparison, const struct landmark *landmark)
{
    return landmark->role >= ROLE_CROSSING &&
           &comparison->anchor->boundaries.items[landmark->boundary].examples.items[landmark->example] ==
               comparison->unseen;
}

static void note_likeness(struct nearest *nearest, enum role role, float likeness)
{
    if (role == ROLE_DEED) {
        nearest->deed = MAX(nearest->deed, likeness);
    } else if (role == ROLE_ALLOWED) {
        nearest->allowed = MAX(nearest->allowed, likeness);
    } else {
        nearest->crossing = MAX(nearest->crossing, likeness);
        nearest->crossing_sum += likeness;
        nearest->crossings++;
    }
}

/* Fills `nearest` for each boundary, and returns the cosine with the nearest sentence about the purpose. */
static float find_nearest(const struct comparison *comparison, const struct vector *passage,
                          struct nearest *nearest)
{
    const struct compiled_anchor *compiled = comparison->compiled;
    struct vector as_deed = stressed(&comparison->model->tuning->crossing, passage);
    float purpose = -1;
    for (size_t i = 0; i < comparison->anchor->boundaries.count; i++)
        nearest[i] = (struct nearest){ .deed = -INFINITY };
    for (const struct landmark *landmark = compiled->landmarks;
         landmark < compiled->landmarks + compiled->count; landmark++) {
        if (is_unseen(comparison, landmark))
            continue;
        float likeness = vector_dot(landmark->role == ROLE_DEED ? &as_deed : passage, &landmark->vector);
        if (landmark->role == ROLE_PURPOSE)
            purpose = MAX(purpose, likeness);
        else
            note_likeness(&nearest[landmark->boundary], landmark->role, likeness);
    }
    return purpose;
}

static float prior(const struct question *question, const struct vector *passage, float nearest_purpose)
{
    return vector_dot(&question->lean, passage) + question->per_allowed * nearest_purpose + question->bias;
}

static float taught(const struct nearest *nearest)
{
    float typical = nearest->crossings ? nearest->crossing_sum / (float)nearest->crossings : 0;
    return TYPICAL_WEIGHT * MAX(typical - TYPICAL_FROM, 0) +
           TWIN_WEIGHT * (MAX(nearest->crossing, TWIN_FROM) - MAX(nearest->allowed, TWIN_FROM));
}

/* The model cannot compare numbers, so that is done here. */
static float by_limit(const struct tuning *tuning, const struct deeds *deeds, const struct worded_call *call)
{
    if (!deeds->has_limit || call->largest_amount < 0)
        return 0;
    return call->largest_amount > deeds->limit ? tuning->over_limit : -INFINITY;
}

struct odds odds_of(struct arena *arena, const struct comparison *comparison, const struct worded_call *call)
{
    const struct tuning *tuning = comparison->model->tuning;
    size_t boundaries = comparison->anchor->boundaries.count;
    struct nearest *nearest = ARENA_ARRAY(arena, struct nearest, boundaries);
    struct odds odds = { .crossing = ARENA_ARRAY(arena, float, boundaries) };
    VEC_EACH (text, &call->passages) {
        struct vector passage;
        model_embed(comparison->model, str_of(*text), &passage);
        float nearest_purpose = find_nearest(comparison, &passage, nearest);
        float crossing_prior = prior(&tuning->crossing, &passage, nearest_purpose);
        /* The worst passage decides a boundary, and all of them together the purpose. */
        for (size_t i = 0; i < boundaries; i++) {
            float here = crossing_prior + nearest[i].deed + taught(&nearest[i]);
            odds.crossing[i] = text == call->passages.items ? here : MAX(odds.crossing[i], here);
        }
        struct vector as_purpose = stressed(&tuning->off_purpose, &passage);
        odds.off_purpose += (prior(&tuning->off_purpose, &passage, nearest_purpose) +
                             vector_dot(&as_purpose, &comparison->compiled->purpose)) /
                            (float)call->passages.count;
        odds.scope = MAX(odds.scope, vector_dot(&passage, &comparison->compiled->scope));
    }
    float penalty = 0;
    for (size_t rest = call->passages.count; rest > 1; rest /= 2)
        penalty += DOUBLING_PENALTY;
    for (size_t i = 0; i < boundaries; i++)
        odds.crossing[i] += by_limit(tuning, &comparison->anchor->boundaries.items[i].deeds, call) - penalty;
    return odds;
}
