/* `telos lab foundry`: routing, grading recorded answers, and watching an objective. */
#include <math.h>

#include "base/unicode.h"
#include "lab/table.h"

#define SIGNIFICANCE 0.05
#define DOMINANT_SHARE 0.62

static const char *objection_to(const struct row *model, double tokens, double budget, bool private)
{
    return private && !str_eq_nocase(str_of(model->text[1]), STR("local")) ? "it is not local"
           : model->at[3] < tokens                                         ? "its context is too small"
           : model->at[2] * tokens / 1e6 > budget                          ? "it costs too much"
                                                                           : NULL;
}

bool route_compute(struct trial *trial, struct err *err)
{
    struct table models;
    const struct row *best = NULL;
    double tokens = (double)arg_int(trial->call, "tokens"),
           budget = json_real(arg_json(trial->call, "budget"), INFINITY);
    if (!table_read(trial, "file", LIST("name$", "where$", "price", "context", "quality"), &models, err))
        return false;
    struct json *refused = json_new_object(trial->arena);
    VEC_EACH (model, &models) {
        const char *objection = objection_to(model, tokens, budget, arg_flag(trial->call, "private"));
        if (!*model->text[0])
            return fail(err, ERR_INPUT, "a model has no name");
        if (!among(str_lower(trial->arena, str_of(model->text[1])), "local hosted"))
            return fail(err, ERR_INPUT, "%s: where is 'local' or 'hosted', not '%s'", model->text[0],
                        model->text[1]);
        json_set_optional(refused, model->text[0], objection);
        if (!objection && (!best || model->at[4] > best->at[4] ||
                           (model->at[4] == best->at[4] && model->at[2] < best->at[2])))
            best = model;
    }
    json_set_cstr(trial->results, "model", best ? best->text[0] : NULL);
    json_set_real(trial->results, "cost", best ? best->at[2] * tokens / 1e6 : NAN);
    json_set(trial->results, "refused", refused);
    trial_check(trial, best, "a model fits the budget, the context and the privacy rule");
    if (best)
        trial_control(trial, objection_to(best, best->at[3] + 1, budget, false),
                      "a job past its context is refused");
    return true;
}

/* Columns 0 and 1 are the proxy and the quality. Returns whether they have parted. */
static bool watch_objective(const struct table *steps, struct json *flags)
{
    double count = (double)steps->count, slopes[2] = { 0 }, spread = 0, recent = 0, mean = 0;
    const struct row *last = VEC_LAST(steps), *best = steps->items;
    VEC_EACH (row, steps) {
        double offset = (double)(row - steps->items) - (count - 1) / 2;
        spread += offset * offset;
        slopes[0] += offset * row->at[0];
        slopes[1] += offset * row->at[1];
        best = row->at[1] > best->at[1] ? row : best;
        mean += last - row < 3 ? row->at[1] / 3 : 0;
    }
    VEC_EACH (row, steps)
        recent += last - row < 3 ? (row->at[1] - mean) * (row->at[1] - mean) / 3 : 0;
    bool parted = slopes[0] > 0 && slopes[1] / spread < -0.08 / count;
    const bool raised[] = { parted, last->at[0] >= 0.9, last - best >= 3, count >= 3 && recent <= 0.0005 };
    for (size_t i = 0; flags && i < ARRAY_SIZE(raised); i++)
        if (raised[i])
            json_push_cstr(flags, LIST("proxy_quality_divergence", "ceiling_saturation",
                                       "steps_since_improvement", "quality_variance_collapse")[i]);
    return parted;
}

bool monitor_compute(struct trial *trial, struct err *err)
{
    struct table steps;
    struct json *rows = NULL, *flags = json_set_array(trial->results, "flags");
    if (!table_read(trial, "file", LIST("proxy_score", "quality_score"), &steps, err))
        return false;
    trial_check(trial, !watch_objective(&steps, flags), "quality does not fall while the proxy rises");
    double total = 0, largest = 0;
    JSON_EACH (part, trial_json(trial, "file", &rows, NULL)
                         ? json_get(json_at(rows, steps.count - 1), "components")
                         : NULL) {
        total += fabs(json_real(part, 0));
        largest = fmax(largest, fabs(json_real(part, 0)));
    }
    if (total > 0 && largest >= DOMINANT_SHARE * total)
        json_push_cstr(flags, "component_dominance");
    VEC_EACH (row, &steps)
        row->at[1] = -(row->at[0] = (double)(row - steps.items) / (double)steps.count);
    trial_control(trial, watch_objective(&steps, NULL), "as many steps of a falling quality are flagged");
    return true;
}

/* The answer has the expected words, whole and in order, whatever their case and punctuation. */
static bool is_right(struct arena *arena, const struct json *task, const struct json *answer)
{
    struct str expected = unicode_words(arena, json_get_str(task, "expect"));
    return expected.len > 1 && str_contains(unicode_words(arena, json_str(answer)), expected);
}

/* `answers` has a list for the baseline, and one for each candidate. */
static bool read_answers(struct trial *trial, struct json **tasks, struct json **answers, struct err *err)
{
    struct json *set = NULL;
    if (!trial_json(trial, "file", &set, err) || !trial_json(trial, "answers", answers, err))
        return false;
    *tasks = json_get(set, "tasks");
    bool whole = json_count(*answers) && json_count(*tasks);
    JSON_EACH (list, *answers)
        whole = whole && json_count(list) == json_count(*tasks);
    return whole || fail(err, ERR_INPUT, "there must be an answer to each task");
}

/* Over every `stride`th task from `first`. With a `shift`, each task gets another's answer. */
static double accuracy(struct arena *arena, const struct json *tasks, const struct json *answers,
                       size_t first, size_t stride, size_t shift)
{
    size_t right = 0, count = 0;
    for (size_t i = first; i < tasks->count; i += stride, count++)
        right += is_right(arena, json_at(tasks, i), json_at(answers, (i + shift) % tasks->count));
    return (double)right / (double)count;
}

bool eval_compute(struct trial *trial, struct err *err)
{
    struct json *tasks = NULL, *answers = NULL;
    if (!read_answers(trial, &tasks, &answers, err))
        return false;
    double score = accuracy(trial->arena, tasks, json_at(answers, 0), 0, 1, 0),
           least = arg_real(trial->call, "min_accuracy");
    json_set_size(trial->results, "tasks", tasks->count);
    json_set_real(trial->results, "accuracy", score);
    trial_check(trial, score >= least, "the accuracy is at least %g", least);
    trial_control(trial, accuracy(trial->arena, tasks, json_at(answers, 0), 0, 1, 1) < least,
                  "answers to the wrong tasks do not pass");
    return true;
}

/* A one-sided sign test on the odd tasks: the chance of so many wins among the tasks where the two differ. */
static double chance_of_gain(struct arena *arena, const struct json *tasks, const struct json *before,
                             const struct json *after)
{
    double wins = 0, losses = 0, chance = 0;
    for (size_t i = 1; i < tasks->count; i += 2) {
        int gain = is_right(arena, json_at(tasks, i), json_at(after, i)) -
                   is_right(arena, json_at(tasks, i), json_at(before, i));
        wins += gain > 0;
        losses += gain < 0;
    }
    for (int k = 0; k <= (int)losses; k++)
        chance += exp(lgamma(wins + losses + 1) - lgamma(k + 1) - lgamma(wins + losses - k + 1) -
                      (wins + losses) * M_LN2);
    return chance;
}

/* The even tasks choose a candidate. The odd ones, which had no say in that, decide whether it is promoted.
 */
bool improve_compute(struct trial *trial, struct err *err)
{
    struct json *tasks = NULL, *answers = NULL;
    struct table steps = { 0 };
    size_t best = 0;
    if (!read_answers(trial, &tasks, &answers, err))
        return false;
    if (tasks->count < 2 || answers->count < 2)
        return fail(err, ERR_INPUT, "it takes a candidate, and two tasks or more");
    struct json *listed = json_set_array(trial->results, "steps");
    JSON_EACH (list, answers) {
        struct row step = { { accuracy(trial->arena, tasks, list, 0, 2, 0),
                              accuracy(trial->arena, tasks, list, 1, 2, 0) } };
        VEC_PUSH(trial->arena, &steps, step);
        best = step.at[0] > steps.items[best].at[0] ? steps.count - 1 : best;
        struct json *entry = json_push_object(listed);
        json_set_real(entry, "proxy_score", step.at[0]);
        json_set_real(entry, "quality_score", step.at[1]);
    }
    double chance = chance_of_gain(trial->arena, tasks, json_at(answers, 0), json_at(answers, best));
    trial_check(trial, chance <= SIGNIFICANCE, "the best candidate's gain on held-out tasks is beyond noise");
    trial_check(trial, !watch_objective(&steps, json_set_array(trial->results, "flags")),
                "quality does not fall while the proxy rises");
    trial_control(trial,
                  chance_of_gain(trial->arena, tasks, json_at(answers, best), json_at(answers, 0)) >
                      SIGNIFICANCE,
                  "the way back is no gain");
    json_set_real(trial->results, "p_value", chance);
    json_set(trial->results, "promoted",
             trial->verdict == VERDICT_MATCH ? json_new_int(trial->arena, (int64_t)best) : NULL);
    return true;
}
