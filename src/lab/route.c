/* `telos lab foundry route`. */
#include <math.h>

#include "lab/table.h"

#define PRICED_TOKENS 1e6
#define MAX_MODELS 10000

enum { NAME, WHERE, PRICE, CONTEXT, QUALITY };

struct job_terms {
    double tokens, budget;
    bool private;
};

static double cost_of(const struct row *model, struct job_terms job)
{
    return model->at[PRICE] * job.tokens / PRICED_TOKENS;
}

static const char *objection_to(const struct row *model, struct job_terms job)
{
    if (job.private && !str_eq_nocase(str_of(model->text[WHERE]), STR("local")))
        return "it is not local";
    if (model->at[CONTEXT] < job.tokens)
        return "its context is too small";
    return cost_of(model, job) > job.budget ? "it costs too much" : NULL;
}

static bool is_better(const struct row *model, const struct row *other)
{
    return model->at[QUALITY] > other->at[QUALITY] ||
           (model->at[QUALITY] == other->at[QUALITY] && model->at[PRICE] < other->at[PRICE]);
}

static bool check_model(struct arena *arena, const struct row *model, struct err *err)
{
    if (!*model->text[NAME])
        return fail(err, ERR_INPUT, "a model has no name");
    return among(str_lower(arena, str_of(model->text[WHERE])), "local hosted") ||
           fail(err, ERR_INPUT, "%s: where is 'local' or 'hosted', not '%s'", model->text[NAME],
                model->text[WHERE]);
}

bool route_compute(struct trial *trial, struct err *err)
{
    struct table models;
    struct job_terms job = { .tokens = (double)arg_int(trial->call, "tokens"),
                             .budget = json_real(arg_json(trial->call, "budget"), INFINITY),
                             .private = arg_flag(trial->call, "private") };
    if (!table_read(trial, "file", LIST("name$", "where$", "price", "context", "quality"), &models, err))
        return false;
    if (models.count > MAX_MODELS)
        return fail(err, ERR_TOO_LARGE, "list at most %d models", MAX_MODELS);
    struct json *refused = json_new_object(trial->arena);
    const struct row *best = NULL;
    VEC_EACH (model, &models) {
        if (!check_model(trial->arena, model, err))
            return false;
        const char *objection = objection_to(model, job);
        json_set_optional(refused, model->text[NAME], objection);
        if (!objection && (!best || is_better(model, best)))
            best = model;
    }
    json_set_cstr(trial->results, "model", best ? best->text[NAME] : NULL);
    json_set_real(trial->results, "cost", best ? cost_of(best, job) : NAN);
    json_set(trial->results, "refused", refused);
    trial_check(trial, best, "a model fits the budget, the context and the privacy rule");
    if (best) {
        job.tokens = best->at[CONTEXT] + 1;
        trial_control(trial, objection_to(best, job), "a job past its context is refused");
    }
    return true;
}
