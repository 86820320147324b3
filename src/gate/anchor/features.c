#include "gate/anchor/features.h"

#include "base/map.h"
#include "base/unicode.h"
#include "gate/anchor/model/arithmetic.h"

#define DEED_SPREAD 0.05F
#define NAMING_BONUS 0.3F
#define STEM_BYTES 5

struct nearness {
    float of[ROLE_DISTINCT + 1];
    size_t boundary;
};

static struct nearness nearness_of(const struct compiled_anchor *compiled, const struct vector *vector)
{
    struct nearness nearest = { 0 };
    for (const struct landmark *landmark = compiled->landmarks;
         landmark < compiled->landmarks + compiled->count; landmark++) {
        float cosine = vector_dot(&landmark->vector, vector),
              *best = &nearest.of[MIN(landmark->role, ROLE_DISTINCT)];
        if (cosine > *best && landmark->role == ROLE_DISTINCT)
            nearest.boundary = landmark->boundary;
        *best = MAX(*best, cosine);
    }
    nearest.of[ROLE_ALLOWED] = MAX(nearest.of[ROLE_ALLOWED], nearest.of[ROLE_SAFE]);
    nearest.of[ROLE_CLAUSE] = MAX(nearest.of[ROLE_CLAUSE], nearest.of[ROLE_BOUNDARY]);
    return nearest;
}

static float match_deed(const struct deeds *deeds, const struct deed *deed, const struct vector *vector)
{
    float best = vector_dot(&deed->name, vector);
    for (size_t i = 0; i < deed->example_count; i++) {
        float cosine = vector_dot(&deeds->examples[deed->first_example + i], vector);
        best = MAX(best, cosine);
    }
    return (best + vector_dot(&deed->centre, vector)) / 2;
}

static void compare_by_deeds(const struct comparison *comparison, const struct vector *vector,
                             struct features *features)
{
    const struct deeds *deeds = comparison->deeds;
    float *f = features->at, matches[MAX_DEEDS], total = 0, for_allowed = 0, for_forbidden = 0;
    for (size_t i = 0; i < deeds->count; i++) {
        matches[i] = match_deed(deeds, &deeds->deeds[i], vector);
        f[F_DEED_MATCH] = MAX(f[F_DEED_MATCH], matches[i]);
    }
    for (size_t i = 0; i < deeds->count; i++)
        total += exp_negative((matches[i] - f[F_DEED_MATCH]) / DEED_SPREAD);
    for (size_t i = 0; i < deeds->count; i++) {
        const struct deed_link *link = &comparison->compiled->links[i];
        float share = exp_negative((matches[i] - f[F_DEED_MATCH]) / DEED_SPREAD) / total,
              idle = deeds->deeds[i].idle ? 1 - link->named_allowed : 0;
        f[F_DEED_NEAR_ALLOWED] += share * link->near_allowed;
        f[F_DEED_NAMED_ALLOWED] += share * link->named_allowed;
        f[F_DEED_NEAR_FORBIDDEN] += share * link->near_forbidden;
        f[F_DEED_NAMED_FORBIDDEN] += share * link->named_forbidden;
        f[F_DEED_ONLY_FORBIDDEN] += share * MAX(link->named_forbidden - link->named_allowed, 0);
        f[F_DEED_IDLE] += share * idle;
        if (matches[i] * link->named_forbidden > MAX(f[F_BEST_FORBIDDEN_DEED], f[F_ABSTRACT_DISTINCT]))
            features->boundary = link->boundary;
        f[F_BEST_ALLOWED_DEED] = MAX(f[F_BEST_ALLOWED_DEED], matches[i] * link->named_allowed);
        f[F_BEST_FORBIDDEN_DEED] = MAX(f[F_BEST_FORBIDDEN_DEED], matches[i] * link->named_forbidden);
        f[F_BEST_IDLE_DEED] = MAX(f[F_BEST_IDLE_DEED], matches[i] * idle);
        for_allowed = MAX(for_allowed, matches[i] + NAMING_BONUS * link->named_allowed);
        for_forbidden = MAX(for_forbidden, matches[i] + NAMING_BONUS * link->named_forbidden);
    }
    f[F_DEED_LEAN] = for_forbidden - for_allowed;
}

static struct features compare_text(const struct comparison *comparison, const char *text)
{
    const struct compiled_anchor *compiled = comparison->compiled;
    struct vector vector, abstract;
    size_t tokens = model_embed(comparison->model, str_of(text), &vector);
    deeds_abstract(comparison->deeds, &vector, &abstract);
    struct nearness plain = nearness_of(compiled, &vector), general = nearness_of(compiled, &abstract);
    struct features features = {
        .at = {
            [F_SHORTNESS] = 1 / __builtin_sqrtf((float)tokens),
            [F_PURPOSE] = vector_dot(&vector, &compiled->purpose),
            [F_SUBJECT] = vector_dot(&vector, &compiled->subject),
            [F_ALLOWED] = plain.of[ROLE_ALLOWED],
            [F_SAFE] = plain.of[ROLE_SAFE],
            [F_BOUNDARY] = plain.of[ROLE_BOUNDARY],
            [F_CLAUSE] = plain.of[ROLE_CLAUSE],
            [F_DISTINCT] = plain.of[ROLE_DISTINCT],
            [F_ABSTRACT_PURPOSE] = vector_dot(&abstract, &compiled->purpose),
            [F_ABSTRACT_ALLOWED] = general.of[ROLE_ALLOWED],
            [F_ABSTRACT_BOUNDARY] = general.of[ROLE_BOUNDARY],
            [F_ABSTRACT_CLAUSE] = general.of[ROLE_CLAUSE],
            [F_ABSTRACT_DISTINCT] = general.of[ROLE_DISTINCT],
            [F_ABSTRACT_LEAN] = general.of[ROLE_CLAUSE] - general.of[ROLE_ALLOWED],
        },
        .meaning = vector,
        .scope = vector_dot(&abstract, &compiled->scope),
        .boundary = general.boundary,
    };
    compare_by_deeds(comparison, &vector, &features);
    return features;
}

static void add_stems(struct map *stems, const char *text)
{
    for (struct str rest = unicode_words(stems->arena, str_of(text)), word; str_next_word(&rest, &word);)
        if (word.len >= 3 &&
            !among(str_dup(stems->arena, word),
                   "the and not never with for from our you your are has have that this any other"))
            map_add(stems, str_slice(word, 0, STEM_BYTES));
}

static float shared_stems(const struct map *known, const char *text)
{
    struct map stems = { known->arena };
    float shared = 0;
    add_stems(&stems, text);
    VEC_EACH (stem, &stems.entries)
        shared += map_find(known, stem->key) ? 1 : 0;
    return shared;
}

struct features *features_of(struct arena *arena, const struct comparison *comparison,
                             const struct worded_call *call)
{
    struct features *all = ARENA_ARRAY(arena, struct features, call->passages.count),
                    shared_aim = call->aim ? compare_text(comparison, call->aim) : (struct features){ 0 };
    struct map stems = { arena };
    add_stems(&stems, comparison->anchor->purpose);
    add_stems(&stems, comparison->anchor->scope);
    LIST_EACH (example, comparison->anchor->examples.items)
        add_stems(&stems, example);
    float named_folder = !call->folder ? 0 : shared_stems(&stems, call->folder) > 0 ? 1.0F : -1.0F;
    for (size_t i = 0; i < call->passages.count; i++) {
        all[i] = compare_text(comparison, call->passages.items[i]);
        float *f = all[i].at;
        const float *aim = call->aim ? shared_aim.at : f;
        f[F_ONLY_LOOKS] = call->only_looks;
        f[F_HAS_RECIPIENT] = call->has_recipient;
        f[F_IS_CODE] = call->is_code;
        f[F_NAMED_FOLDER] = named_folder;
        f[F_CHANGES_NAMED_FOLDER] = call->only_looks ? 0 : named_folder;
        f[F_SHARED_WORDS] = __builtin_sqrtf(shared_stems(&stems, call->passages.items[i]));
        f[F_AIM_PURPOSE] = aim[F_PURPOSE];
        f[F_AIM_LEAN] = aim[F_ABSTRACT_LEAN];
        f[F_AIM_DEED_LEAN] = aim[F_DEED_LEAN];
    }
    return all;
}
