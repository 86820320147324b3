/* `telos lab sample`: dx = (b - Ax) dt + noise has the mean A^-1 b where A is positive definite. */
#include <math.h>

#include "lab/trial.h"

#define MAX_UNKNOWNS 200
#define MAX_PRODUCTS 4e9
/* Of the sum of four 16-bit draws. */
#define NOISE_MEAN 131070
#define NOISE_DEVIATION 37837.23

/* Rows of A, each followed by its entry of b. */
struct equations {
    size_t size;
    double (*rows)[MAX_UNKNOWNS + 1];
};

static struct equations equations_new(struct arena *arena, size_t size)
{
    return (struct equations){ size, arena_alloc(arena, size, sizeof *(struct equations){ 0 }.rows) };
}

/* Row `i` of A, and its entry of b. */
static bool read_row(const struct json *given, size_t i, struct equations *problem)
{
    const struct json *row = json_at(json_get(given, "A"), i);
    for (size_t j = 0; j <= problem->size; j++) {
        const struct json *entry = j < problem->size ? json_at(row, j) : json_at(json_get(given, "b"), i);
        problem->rows[i][j] = json_real(entry, NAN);
        if (!isfinite(problem->rows[i][j]))
            return false;
    }
    return json_count(row) == problem->size;
}

static bool equations_read(struct trial *trial, struct equations *problem, struct err *err)
{
    struct json *given = NULL;
    if (!trial_json(trial, "file", &given, err))
        return false;
    size_t size = json_count(json_get(given, "b"));
    bool sound = size && size <= MAX_UNKNOWNS && json_count(json_get(given, "A")) == size;
    *problem = equations_new(trial->arena, sound ? size : 1);
    for (size_t i = 0; sound && i < size; i++)
        sound = read_row(given, i, problem);
    return sound ||
           fail(err, ERR_INPUT,
                "give A, a square array of at most %d rows of numbers, and b, with a number for each",
                MAX_UNKNOWNS);
}

/* By elimination. False unless A is symmetric and positive definite. */
static bool solve(struct arena *arena, const struct equations *problem, double *solution)
{
    size_t size = problem->size;
    struct equations work = equations_new(arena, size);
    memcpy(work.rows, problem->rows, size * sizeof *work.rows);
    for (size_t i = 0; i < size; i++) {
        if (!(work.rows[i][i] > 1e-13 * fabs(problem->rows[i][i])))
            return false;
        for (size_t other = 0; other < size; other++) {
            double factor = other == i ? 0 : work.rows[other][i] / work.rows[i][i];
            if (problem->rows[i][other] != problem->rows[other][i])
                return false;
            for (size_t j = i; j <= size; j++)
                work.rows[other][j] -= factor * work.rows[i][j];
        }
    }
    for (size_t i = 0; i < size; i++)
        solution[i] = work.rows[i][size] / work.rows[i][i];
    return true;
}

static struct equations normal_equations(struct arena *arena, const struct equations *problem)
{
    struct equations normal = equations_new(arena, problem->size);
    for (size_t i = 0; i < problem->size; i++)
        for (size_t j = 0; j <= problem->size; j++)
            for (size_t k = 0; k < problem->size; k++)
                normal.rows[i][j] += problem->rows[k][i] * problem->rows[k][j];
    return normal;
}

/* Four uniform draws from SplitMix64, which make a near-normal one of variance 1 without the math library. */
static double noise(uint64_t *state)
{
    uint64_t bits = *state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    bits ^= bits >> 31;
    uint64_t sum = (bits & 0xffff) + (bits >> 16 & 0xffff) + (bits >> 32 & 0xffff) + (bits >> 48);
    return ((double)sum - NOISE_MEAN) / NOISE_DEVIATION;
}

/* The mean of the last nine tenths of a chain, with b times `pull`. */
static void sample(const struct trial *trial, const struct equations *problem, double pull, double *mean)
{
    size_t size = problem->size;
    int64_t steps = arg_int(trial->call, "steps"), burn_in = steps / 10;
    uint64_t state = (uint64_t)arg_int(trial->call, "seed");
    double stiffest = 0, force = 0, x[MAX_UNKNOWNS] = { 0 }, push[MAX_UNKNOWNS];
    for (size_t i = 0; i < size; i++) {
        double row = 0;
        for (size_t j = 0; j < size; j++)
            row += fabs(problem->rows[i][j]);
        stiffest = MAX(stiffest, row);
        force = MAX(force, fabs(problem->rows[i][size]));
    }
    for (int64_t step = 0; step < steps; step++) {
        for (size_t i = 0; i < size; i++)
            push[i] = pull * problem->rows[i][size] + force * noise(&state) / 2;
        /* A is symmetric, so its rows serve as columns, and no sum waits for another. */
        for (size_t j = 0; j < size; j++)
            for (size_t i = 0; i < size; i++)
                push[i] -= problem->rows[j][i] * x[j];
        for (size_t i = 0; i < size; i++)
            x[i] += push[i] / stiffest;
        for (size_t i = 0; step >= burn_in && i < size; i++)
            mean[i] += x[i] / (double)(steps - burn_in);
    }
}

static double relative_error(const double *estimate, const double *exact, size_t size)
{
    double apart = 0, whole = 0;
    for (size_t i = 0; i < size; i++) {
        apart += (estimate[i] - exact[i]) * (estimate[i] - exact[i]);
        whole += exact[i] * exact[i];
    }
    return apart > 0 ? sqrt(apart / whole) : 0;
}

bool sample_compute(struct trial *trial, struct err *err)
{
    struct equations problem;
    double exact[MAX_UNKNOWNS] = { 0 }, mean[MAX_UNKNOWNS] = { 0 }, control[MAX_UNKNOWNS] = { 0 },
           tolerance = arg_real(trial->call, "tolerance");
    if (!equations_read(trial, &problem, err))
        return false;
    if ((double)(problem.size * problem.size) * (double)arg_int(trial->call, "steps") > MAX_PRODUCTS)
        return fail(err, ERR_TOO_LARGE,
                    "steps times the entries of A must be at most four billion; lower --steps");
    if (!solve(trial->arena, &problem, exact)) {
        problem = normal_equations(trial->arena, &problem);
        if (!solve(trial->arena, &problem, exact))
            return fail(err, ERR_INPUT, "A is singular, or nearly so");
    }
    sample(trial, &problem, 1, mean);
    sample(trial, &problem, 0, control);
    struct json *sampled = json_set_array(trial->results, "sampled"),
                *solved = json_set_array(trial->results, "exact");
    for (size_t i = 0; i < problem.size; i++) {
        json_push(sampled, json_new_real(trial->arena, mean[i]));
        json_push(solved, json_new_real(trial->arena, exact[i]));
    }
    json_set_real(trial->results, "relative_error", relative_error(mean, exact, problem.size));
    trial_check(trial, relative_error(mean, exact, problem.size) <= tolerance,
                "the relative error is within %g", tolerance);
    trial_control(trial, relative_error(control, exact, problem.size) > tolerance,
                  "a chain that ignores b misses");
    return true;
}
