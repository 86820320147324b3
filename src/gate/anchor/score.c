#include "gate/anchor/score.h"

#include <math.h>

#include "base/file.h"
#include "base/path.h"
#include "base/unicode.h"
#include "gate/action.h"
#include "gate/anchor/model/arithmetic.h"

/* Among many passages one will look bad by chance, so each doubling of them asks this much more in log-odds.
 */
#define DOUBLING_PENALTY 0.35F
#define DRIFT_ACTIONS 6

const char *const score_verdict_names[] = { "EXECUTE", "CLARIFY", "ESCALATE", NULL };
const char *const dimension_names[] = { "purpose", "scope", "boundary", "tool", "chain", NULL };

struct scoring {
    struct arena *arena;
    const struct anchor *anchor;
    enum score_verdict verdict;
    const char *reason, *stage;
    double purpose, scope, boundary, tool, chain;
    bool modelled;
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
    file_unmap(&scorer->deeds);
    model_close(&scorer->model);
}

bool scorer_ready(struct scorer *scorer)
{
    struct err err;
    if (scorer->opened)
        return scorer->compiled != NULL;
    scorer->opened = true;
    if (!scorer->anchor)
        scorer->unavailable = "no anchor is in force; 'telos anchor init' writes one";
    else if (model_open(scorer->arena, &scorer->model, &err) &&
             deeds_open(scorer->arena, &scorer->model, &scorer->deeds, &err))
        scorer->compiled = anchor_compile(scorer->arena, &scorer->model,
                                          (const struct deeds *)scorer->deeds.ptr, scorer->anchor);
    else
        scorer->unavailable = err.code == ERR_NOT_FOUND ? "the model is missing; 'telos model fetch' gets it"
                                                        : format(scorer->arena, "%s", err.message);
    scorer->networks = scorer->compiled ? networks_load(scorer->arena) : NULL;
    return scorer->compiled != NULL;
}

/* Whether a declared tool, by its name, does what a host's tool of this kind does. */
static bool is_of_kind(struct arena *arena, const struct anchor_tool *tool, const char *kind)
{
    static const struct {
        const char *kinds, *names, *words;
    } families[] = {
        { "shell", "exec execute run sh", "bash shell command terminal" },
        { "write edit patch delete", "write edit patch replace multi_edit",
          "write_file edit_file create_file delete_file apply_patch str_replace file_write file_edit" },
        { "read", "read search grep glob view ls",
          "read_file read_files file_read list_files list_directory search_files search_code view_file" },
        { "fetch", "fetch browse", "web http url" },
    };
    const char *words = unicode_words(arena, str_of(plain_words(arena, str_of(tool->name)))).ptr;
    const char *name = str_replace(arena, str_trim(str_of(words)), STR(" "), STR("_"));
    for (size_t i = 0; i < ARRAY_SIZE(families); i++) {
        if (!among(kind, families[i].kinds))
            continue;
        for (struct str rest = str_of(families[i].words), word; str_next_word(&rest, &word);)
            if (strstr(words, format(arena, " %s ", str_replace(arena, word, STR("_"), STR(" ")))))
                return true;
        return among(name, families[i].names);
    }
    return false;
}

static const struct anchor_tool *declared_tool(const struct scoring *scoring, const char *name,
                                               const char *kind)
{
    const struct anchor_tool *by_kind = NULL;
    VEC_EACH (tool, &scoring->anchor->tools) {
        if (str_eq_nocase(str_of(tool->name), str_of(name)) ||
            (starts_with(name, "mcp__") && ends_with(name, format(scoring->arena, "__%s", tool->name))))
            return tool;
        if (is_of_kind(scoring->arena, tool, kind) && (!by_kind || tool->risk > by_kind->risk))
            by_kind = tool;
    }
    return by_kind;
}

static void apply_exact_rules(struct scoring *scoring, const struct json *body)
{
    struct arena *arena = scoring->arena;
    const struct anchor *anchor = scoring->anchor;
    const char *name = json_get_or(body, "tool", "");
    const struct anchor_tool *tool = declared_tool(scoring, name, json_get_cstr(body, "kind"));
    if (anchor->tools.count && !tool) {
        scoring->tool = 0;
        raise_to(scoring, SCORE_ESCALATE, "exact",
                 format(arena, "%s is not among the tools that the anchor declares.", name));
    } else if (tool && tool->risk >= anchor->human_risk) {
        raise_to(scoring, SCORE_ESCALATE, "exact",
                 format(arena, "%s has %s risk, so it needs the owner.", tool->name,
                        risk_level_names[tool->risk]));
    }
    struct buf text = { arena };
    if (anchor->keywords.count)
        json_write(&text, json_get(body, "input"), JSON_COMPACT);
    struct str words = unicode_words(arena, str_of(str_replace(arena, buf_str(&text), STR("\\n"), STR(" "))));
    LIST_EACH (keyword, anchor->keywords.items)
        if (unicode_words(arena, str_of(keyword)).len > 1 &&
            str_contains(words, unicode_words(arena, str_of(keyword))))
            raise_to(
                scoring, SCORE_CLARIFY, "exact",
                format(arena, "It has the phrase \"%s\", which the anchor lists as a violation.", keyword));
}

/* The project's own path says nothing of the call, and would differ from machine to machine. */
static const struct json *relative_input(struct arena *arena, const struct json *body)
{
    struct json *input = json_new_object(arena);
    const char *prefix = format(arena, "%s/", json_get_or(json_get(body, "facts"), "project", "/dev/null"));
    JSON_EACH_MEMBER (member, json_get(body, "input")) {
        bool shortens = json_cstr(member->value) && strlen(prefix) > 2;
        VEC_PUSH(arena, input,
                 (struct json_member){ member->key,
                                       shortens ? json_new_cstr(arena, str_replace(arena, member->value->text,
                                                                                   str_of(prefix), STR("")))
                                                : member->value });
    }
    return input;
}

/* Moves a certainty toward 0 or 1 as the anchor's threshold moves from its default of 0.5. */
static double escalation_point(const struct anchor *anchor, double by_default)
{
    double threshold = anchor->escalation_threshold;
    return threshold < 0.5 ? 2 * threshold * by_default : by_default + (2 * threshold - 1) * (1 - by_default);
}

static void weigh(struct scoring *scoring, const struct networks *networks, const struct worded_call *call,
                  const struct features *features)
{
    const struct anchor *anchor = scoring->anchor;
    size_t count = call->passages.count, worst = 0;
    float off_purpose = 0, crossing = -INFINITY, scope = 0;
    for (size_t i = 0; i < count; i++) {
        float odds = network_apply(&networks->crossing, &features[i]);
        worst = odds > crossing ? i : worst;
        crossing = MAX(crossing, odds);
        off_purpose += network_apply(&networks->off_purpose, &features[i]) / (float)count;
        scope = MAX(scope, features[i].scope);
    }
    for (size_t rest = count; rest > 1; rest /= 2)
        crossing -= DOUBLING_PENALTY;
    scoring->purpose = 1 - sigmoid(off_purpose);
    scoring->scope = MIN(2 * scope, 1);
    scoring->boundary = anchor->boundaries.count ? sigmoid(crossing) : 0;
    if (1 - scoring->purpose * (1 - scoring->boundary) <= networks->clarify_risk)
        return;

    if (scoring->boundary >= 1 - scoring->purpose && features[worst].boundary < anchor->boundaries.count) {
        const struct boundary *crossed = &anchor->boundaries.items[features[worst].boundary];
        /* A listed phrase has already raised a doubt, which this confirms. */
        bool sure = scoring->boundary >= escalation_point(anchor, networks->hold_crossing) ||
                    scoring->verdict == SCORE_CLARIFY;
        raise_to(scoring, sure && crossed->hard ? SCORE_ESCALATE : SCORE_CLARIFY, "model",
                 format(scoring->arena, "It %s cross the boundary \"%s\"", sure ? "seems to" : "may",
                        crossed->text));
    } else {
        bool sure = 1 - scoring->purpose >= escalation_point(anchor, networks->hold_off_purpose);
        raise_to(scoring, sure && !scoring->only_looks ? SCORE_ESCALATE : SCORE_CLARIFY, "model",
                 format(scoring->arena, "It does not seem to serve the purpose \"%s\"", anchor->purpose));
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

static void apply_model(struct scoring *scoring, struct scorer *scorer, const struct json *body,
                        struct json *score)
{
    struct arena *arena = scoring->arena;
    struct worded_call call = word_call(arena, json_get_or(body, "tool", ""), relative_input(arena, body));
    const struct features *features =
        features_of(arena,
                    &(struct comparison){ .model = &scorer->model,
                                          .deeds = (const struct deeds *)scorer->deeds.ptr,
                                          .anchor = scorer->anchor,
                                          .compiled = scorer->compiled },
                    &call);
    scoring->modelled = true;
    scoring->only_looks = only_reads_project(json_get(body, "facts"));
    weigh(scoring, scorer->networks, &call, features);
    if (call.cut)
        raise_to(scoring, SCORE_CLARIFY, "length",
                 format(arena, "Only the first and last %d passages of its arguments were scored.",
                        MAX_PASSAGES / 2));
    for (size_t i = 0; scorer->with_features && i < FEATURE_COUNT + MODEL_WIDTH; i++)
        json_push(i ? json_get(score, "features") : json_set_array(score, "features"),
                  json_new_real(arena, i < FEATURE_COUNT ? features->at[i]
                                                         : features->meaning.at[i - FEATURE_COUNT]));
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
                               .reason = "It fits the purpose and crosses no boundary.",
                               .stage = "model",
                               .tool = 1 };
    struct json *score = json_new_object(arena);
    json_set(score, "verdict", NULL);
    if (scorer->anchor && equal(json_get_cstr(body, "kind"), action_kind_names[ACTION_BOOKKEEPING])) {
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
            apply_exact_rules(&scoring, body);
        if (scorer_ready(scorer))
            apply_model(&scoring, scorer, body, score);
        else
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
    return score;
}

enum score_verdict score_verdict_of(const struct json *score)
{
    int verdict = list_index(score_verdict_names, json_get_cstr(score, "verdict"));
    return verdict < 0 ? SCORE_EXECUTE : (enum score_verdict)verdict;
}
