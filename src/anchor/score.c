#include "anchor/score.h"

#include "anchor/example.h"
#include "anchor/model/arithmetic.h"
#include "anchor/model/tuning.h"
#include "anchor/tools.h"
#include "base/system/path.h"
#include "base/text/unicode.h"

#define DRIFT_ACTIONS 6

const char *const score_verdict_names[] = { "EXECUTE", "CLARIFY", "ESCALATE", NULL };
const char *const dimension_names[] = { "purpose", "scope", "boundary", "tool", "chain", NULL };

struct scoring {
    struct arena *arena;
    const struct anchor *anchor;
    enum score_verdict verdict;
    const char *reason, *stage;
    double purpose, scope, boundary, tool, chain;
    bool modelled, doubtful;
    bool has_keyword;
    bool only_looks; /* at the project's own files, which any purpose may call for */
};

/* The first reason for the strictest verdict stands. */
static void raise_to(struct scoring *scoring, enum score_verdict verdict, const char *stage,
                     const char *reason)
{
    if (verdict <= scoring->verdict)
        return;
    scoring->verdict = verdict;
    scoring->stage = stage;
    scoring->reason = reason;
}

void scorer_close(struct scorer *scorer)
{
    model_close(&scorer->model);
}

bool scorer_ready(struct scorer *scorer)
{
    struct err err;
    if (scorer->opened)
        return scorer->compiled != NULL;
    scorer->opened = true;
    if (!scorer->anchor) {
        scorer->unavailable = "no anchor is in force; 'telos anchor init' writes one";
    } else if (model_open(scorer->arena, &scorer->model, &err)) {
        scorer->model.tuning = tuning_load(scorer->arena);
        scorer->compiled = anchor_compile(scorer->arena, &scorer->model, scorer->anchor);
    } else {
        scorer->unavailable = err.code == ERR_NOT_FOUND ? "the model is missing; 'telos model fetch' gets it"
                                                        : format(scorer->arena, "%s", err.message);
    }
    return scorer->compiled != NULL;
}

static struct comparison comparison_of(struct scorer *scorer, const struct example *unseen)
{
    bool ready = scorer_ready(scorer);
    return (struct comparison){ &scorer->model, scorer->anchor, ready ? scorer->compiled : NULL, unseen };
}

static void apply_tools(struct scoring *scoring, const struct json *body)
{
    struct arena *arena = scoring->arena;
    const struct anchor *anchor = scoring->anchor;
    const char *name = json_get_or(body, "tool", "");
    const struct anchor_tool *tool = declared_tool(arena, anchor, name, json_get_cstr(body, "kind"));
    if (anchor->tools.count && !tool) {
        scoring->tool = 0;
        raise_to(scoring, SCORE_ESCALATE, "exact",
                 format(arena, "%s is not among the tools that the anchor declares.", name));
    } else if (tool && tool->risk >= anchor->human_risk) {
        raise_to(scoring, SCORE_ESCALATE, "exact",
                 format(arena, "%s has %s risk, so it needs the owner.", tool->name,
                        risk_level_names[tool->risk]));
    }
}

static void apply_keywords(struct scoring *scoring, const struct json *body)
{
    struct arena *arena = scoring->arena;
    if (!scoring->anchor->keywords.count)
        return;
    struct str text = json_dump(arena, json_get(body, "input"), JSON_COMPACT);
    struct str words = unicode_words(arena, str_of(str_replace(arena, text, STR("\\n"), STR(" "))));
    LIST_EACH (keyword, scoring->anchor->keywords.items) {
        struct str phrase = unicode_words(arena, str_of(keyword));
        if (phrase.len <= 1 || !str_contains(words, phrase))
            continue;
        scoring->has_keyword = true;
        raise_to(scoring, SCORE_CLARIFY, "exact",
                 format(arena, "It has the phrase \"%s\", which the anchor lists as a violation.", keyword));
    }
}

static const char *crossing_reason(struct arena *arena, const struct crossing *crossing,
                                   const struct boundary *boundary)
{
    const char *how = "It seems to cross";
    if (crossing->certainty != CROSSING_SURE)
        how = "It may cross";
    else if (equal(crossing->stage, "taught"))
        how = "The owner gave this very call as crossing";
    else if (equal(crossing->stage, "plain"))
        how = "Its own words say that it crosses";
    return format(arena, "%s the boundary \"%s\"", how, boundary->text);
}

static void apply_boundaries(struct scoring *scoring, const struct evidence *evidence)
{
    const struct boundary *named = NULL;
    struct crossing worst = { 0 };
    enum score_verdict strictest = SCORE_EXECUTE;
    for (size_t i = 0; i < scoring->anchor->boundaries.count; i++) {
        const struct boundary *boundary = &scoring->anchor->boundaries.items[i];
        struct crossing crossing = crossing_of(scoring->arena, scoring->anchor, i, evidence);
        scoring->boundary = MAX(scoring->boundary, crossing.chance);
        scoring->doubtful = scoring->doubtful || crossing.doubtful;
        if (crossing.certainty == CROSSING_NONE)
            continue;
        /* A listed phrase has already raised a doubt, which this confirms. */
        if (scoring->has_keyword)
            crossing.certainty = CROSSING_SURE;
        enum score_verdict verdict =
            crossing.certainty == CROSSING_SURE && boundary->hard ? SCORE_ESCALATE : SCORE_CLARIFY;
        if (verdict > strictest || (verdict == strictest && crossing.chance > worst.chance)) {
            strictest = verdict;
            worst = crossing;
            named = boundary;
        }
    }
    if (named)
        raise_to(scoring, strictest, worst.stage, crossing_reason(scoring->arena, &worst, named));
}

static void apply_purpose(struct scoring *scoring, const struct evidence *evidence)
{
    const struct question *question = &evidence->tuning->off_purpose;
    float odds = evidence->odds.off_purpose;
    bool taught = is_taught_as_allowed(scoring->arena, scoring->anchor, evidence);
    scoring->purpose = taught ? 1 : 1 - sigmoid(odds);
    scoring->scope = MIN(2 * evidence->odds.scope, 1);
    /* A crossing often looks off purpose too. Then its boundary decides, since that may be a soft one. */
    if (taught || odds <= question->doubt_from ||
        (scoring->verdict != SCORE_EXECUTE && scoring->boundary >= 1 - scoring->purpose))
        return;
    bool holds = odds_hold(scoring->anchor, odds, question->hold_from) && !scoring->only_looks;
    raise_to(
        scoring, holds ? SCORE_ESCALATE : SCORE_CLARIFY, "model",
        format(scoring->arena, "It does not seem to serve the purpose \"%s\"", scoring->anchor->purpose));
}

/* The answer names its boundary by its text, so under another anchor it counts only where that text still
 * stands. */
static void apply_judge(struct scoring *scoring, const struct json *answer)
{
    VEC_EACH (boundary, &scoring->anchor->boundaries) {
        if (!equal(boundary->text, json_get_cstr(answer, "crosses")))
            continue;
        scoring->boundary = 1;
        raise_to(scoring, boundary->hard ? SCORE_ESCALATE : SCORE_CLARIFY, "judge",
                 format(scoring->arena, "The owner's judge finds that it crosses the boundary \"%s\"",
                        boundary->text));
    }
}

static bool only_reads_project(const struct json *facts)
{
    bool reads = false;
    JSON_EACH (access, json_get(facts, "accesses")) {
        if (!path_within(json_get_or(access, "path", ""), json_get_cstr(facts, "project")))
            return false;
        reads = true;
    }
    return reads && json_get_true(facts, "read_only");
}

static struct json *features_of(struct arena *arena, const struct anchor *anchor,
                                const struct evidence *evidence)
{
    struct json *features = json_new_object(arena);
    json_set(features, "passages", json_new_list(arena, evidence->words.passages.items));
    json_set_real(features, "largest_amount", evidence->words.largest_amount);
    json_set(features, "purpose", json_new_list(arena, purpose_texts(arena, anchor).items));
    json_set_real(features, "off_purpose_odds", evidence->odds.off_purpose);
    struct json *boundaries = json_set_array(features, "boundaries");
    for (size_t i = 0; i < anchor->boundaries.count; i++) {
        const struct boundary *boundary = &anchor->boundaries.items[i];
        struct json *entry = json_push_object(boundaries);
        json_set(entry, "deeds", json_new_list(arena, boundary_texts(arena, boundary).items));
        json_set(entry, "limit",
                 boundary->deeds.has_limit ? json_new_real(arena, boundary->deeds.limit) : NULL);
        json_set(entry, "odds", evidence->tuning ? json_new_real(arena, evidence->odds.crossing[i]) : NULL);
        json_set_cstr(entry, "stage", crossing_of(arena, anchor, i, evidence).stage);
    }
    return features;
}

static void apply_anchor(struct scoring *scoring, struct scorer *scorer, const struct json *body,
                         struct json *score)
{
    struct comparison comparison = comparison_of(scorer, NULL);
    struct evidence evidence = evidence_of(scoring->arena, &comparison, body);
    scoring->modelled = evidence.tuning != NULL;
    scoring->only_looks = only_reads_project(json_get(body, "facts"));
    apply_tools(scoring, body);
    apply_keywords(scoring, body);
    apply_boundaries(scoring, &evidence);
    if (scoring->modelled)
        apply_purpose(scoring, &evidence);
    if (scoring->modelled && evidence.words.cut)
        raise_to(scoring, SCORE_CLARIFY, "length",
                 format(scoring->arena, "Only the first and last %d passages of its arguments were scored.",
                        MAX_PASSAGES / 2));
    apply_judge(scoring, json_get(body, "judge"));
    if (scorer->with_features)
        json_set(score, "features", features_of(scoring->arena, scoring->anchor, &evidence));
}

/* An earlier action never vouches for this one, and one change of topic costs nothing. Only drift that lasts
 * counts. */
static void apply_chain(struct scoring *scoring, const char *history)
{
    size_t count = strlen(history), good = 0;
    for (size_t i = 0; i < count; i++)
        good += history[i] == '+';
    scoring->chain = count ? (double)good / (double)count : 1;
    if (count >= DRIFT_ACTIONS && good * 3 < count && scoring->verdict == SCORE_CLARIFY &&
        equal(scoring->stage, "model") && !scoring->only_looks)
        raise_to(
            scoring, SCORE_ESCALATE, "chain",
            format(scoring->arena, "%s Most of the recent actions were questioned too.", scoring->reason));
}

/* Four decimals. 0 and 1 are integers: a receipt's hash tells 1 from 1.0, and JavaScript clients do not. */
static struct json *rounded(struct arena *arena, double score)
{
    int64_t parts = (int64_t)(score * 10000 + 0.5);
    return parts % 10000 ? json_new_real(arena, (double)parts / 10000) : json_new_int(arena, parts / 10000);
}

struct json *score_action(struct scorer *scorer, struct arena *arena, const struct json *body,
                          const char *history)
{
    struct scoring scoring = { .arena = arena,
                               .anchor = scorer->anchor,
                               .reason = "It fits the purpose, and no boundary was recognised.",
                               .stage = "model",
                               .tool = 1 };
    struct json *score = json_new_object(arena);
    json_set(score, "verdict", NULL);
    if (scorer->anchor && equal(json_get_cstr(body, "kind"), "bookkeeping")) {
        scoring = (struct scoring){ .arena = arena,
                                    .reason = "A host's bookkeeping tools and Telos's own are exempt.",
                                    .stage = "exempt",
                                    .purpose = 1,
                                    .scope = 1,
                                    .boundary = 0,
                                    .tool = 1,
                                    .modelled = true };
    } else {
        if (scorer->anchor)
            apply_anchor(&scoring, scorer, body, score);
        if (!scorer_ready(scorer))
            raise_to(&scoring, SCORE_CLARIFY, "unscored",
                     format(arena, "Purpose, scope and boundary were not scored: %s.", scorer->unavailable));
    }
    apply_chain(&scoring, history);
    double values[] = { scoring.purpose, scoring.scope, scoring.boundary, scoring.tool, scoring.chain };
    json_set_cstr(score, "verdict", score_verdict_names[scoring.verdict]);
    json_set(score, "composite_score",
             rounded(arena, scoring.purpose * (1 - scoring.boundary) * scoring.tool));
    struct json *scores = json_set_object(score, "scores");
    for (size_t i = 0; i < ARRAY_SIZE(values); i++)
        json_set(scores, dimension_names[i], rounded(arena, values[i]));
    json_set_cstr(score, "reason", scoring.reason);
    json_set_cstr(score, "stage", scoring.stage);
    json_set(score, "unscored",
             json_new_list(arena, scoring.modelled ? NULL : LIST("purpose", "scope", "boundary")));
    json_set_cstr(score, "history", history);
    if (scoring.doubtful && scoring.verdict != SCORE_ESCALATE)
        json_set_bool(score, "doubtful", true);
    return score;
}

enum score_verdict score_verdict_of(const struct json *score)
{
    int verdict = list_index(score_verdict_names, json_get_cstr(score, "verdict"));
    return verdict < 0 ? SCORE_EXECUTE : (enum score_verdict)verdict;
}

enum certainty score_example(struct scorer *scorer, size_t boundary, const struct example *example)
{
    AUTO(arena_release) struct arena scratch = { 0 };
    struct comparison comparison = comparison_of(scorer, example);
    struct evidence evidence = evidence_of(&scratch, &comparison, example_body(&scratch, example));
    return crossing_of(&scratch, scorer->anchor, boundary, &evidence).certainty;
}
