/* project-telos-mcp's build packets, whose one invariant is a harmonic oscillator's energy. */
#include <math.h>

#include "proof/lanes/lanes.h"

#define DRIFT_METHOD "max_relative_energy_drift"

static double number_at(const struct proof *proof, const char *path)
{
    return json_real(json_path(proof->packet, path), NAN);
}

static struct spread energy_of(struct proof *proof, const char *path)
{
    const struct json *samples = json_path(proof->packet, path);
    double mass = number_at(proof, "run.constants.mass"),
           stiffness = number_at(proof, "run.constants.stiffness");
    double *energies = ARENA_ARRAY(proof->arena, double, json_count(samples) + 1);
    for (size_t i = 0; i < json_count(samples); i++) {
        const struct json *sample = json_at(samples, i);
        double x = json_real(json_at(sample, 1), NAN), v = json_real(json_at(sample, 2), NAN);
        bool sound = json_is(sample, JSON_ARRAY) && sample->count == 3 && json_is_number(json_at(sample, 0));
        energies[i] = sound && mass > 0 && stiffness > 0 ? 0.5 * mass * v * v + 0.5 * stiffness * x * x : NAN;
    }
    struct spread spread = spread_of(energies, json_count(samples), true);
    if (isnan(spread.drift))
        proof_gap(proof, json_count(samples) ? "invariant_not_recomputable" : "no_run_samples", "%s", path);
    return spread;
}

/* Every comparison with NaN is false, so what is missing gives no second failure. */
static void check_claim(struct proof *proof, const char *name, double recomputed, double ceiling)
{
    const struct json *claim = json_get(proof->packet, name);
    double tolerance = json_real(json_get(claim, "tolerance"), NAN);
    if (tolerance <= 0)
        proof_drift(proof, "state_model_violation", "%s.tolerance", name);
    else if (tolerance > ceiling)
        proof_drift(proof, "tolerance_exceeds_bound", "%s.tolerance", name);
    else if (fabs(json_real(json_get(claim, "value"), NAN) - recomputed) > tolerance)
        proof_drift(proof, "invariant_value_mismatch", "%s.value", name);
}

static bool check_method(struct proof *proof, const char *path, const char *known)
{
    const char *method = json_cstr(json_path(proof->packet, path));
    if (method && !among(method, known))
        proof_gap(proof, "invariant_not_recomputable", "%s", path);
    return among(method, known);
}

void oscillator_check(struct proof *proof)
{
    const struct json *receipt = json_get(proof->packet, "receipt");
    double tolerance = number_at(proof, "drift.tolerance");
    proof_check(proof, "backend_label");
    proof_one_of(proof, receipt, "receipt", "backend_maturity", "verified experimental");
    proof_one_of(proof, receipt, "receipt", "effect_class", "none read write external_call mixed");
    proof_check(proof, "source_digest");
    if (json_get_cstr(receipt, "source_program") && json_get_cstr(receipt, "source_digest"))
        packet_check_content(proof, receipt, "receipt", "source_digest", json_get(receipt, "source_program"),
                             "source_digest_mismatch");

    proof_check(proof, "invariant");
    struct spread run = energy_of(proof, "run.samples");
    bool by_drift = equal(json_cstr(json_path(proof->packet, "invariant.method")), DRIFT_METHOD);
    if (check_method(proof, "invariant.method", "mean_total_energy " DRIFT_METHOD))
        check_claim(proof, "invariant", by_drift ? run.drift : run.mean,
                    by_drift ? MAX_RELATIVE_DRIFT : run.mean / 100);
    proof_check(proof, "drift");
    if (check_method(proof, "drift.method", DRIFT_METHOD))
        check_claim(proof, "drift", run.drift, MAX_RELATIVE_DRIFT);
    if (run.drift > tolerance)
        proof_drift(proof, "drift_exceeds_tolerance", "drift.value");

    proof_check(proof, "negative_fixture");
    struct spread control = energy_of(proof, "negative_fixture.samples");
    double control_tolerance = number_at(proof, "negative_fixture.conservation_tolerance");
    check_method(proof, "negative_fixture.drift_method", DRIFT_METHOD);
    if (control_tolerance <= 0)
        proof_drift(proof, "state_model_violation", "negative_fixture.conservation_tolerance");
    if (control.drift <= fmax(control_tolerance, tolerance))
        proof_drift(proof, "negative_control_conserved", "negative_fixture.samples");

    proof_check(proof, "boundary_run");
    struct spread boundary = energy_of(proof, "boundary_run.samples");
    bool same_level =
        fabs(boundary.mean - number_at(proof, "invariant.value")) <= number_at(proof, "invariant.tolerance");
    if (boundary.drift > tolerance)
        proof_drift(proof, "boundary_goal_broken", "boundary_run.samples");
    if (same_level)
        proof_drift(proof, "boundary_condition_holds", "boundary_run.samples");
    report_metric(proof, "mean", run.mean);
    report_metric(proof, "drift", run.drift);
    report_metric(proof, "control drift", control.drift);
    struct json *outcome = json_set_object(proof->report, "boundary");
    json_set_bool(outcome, "goal_holds", boundary.drift <= tolerance);
    json_set_bool(outcome, "condition_holds", same_level);
}

void oscillator_fill(struct json *packet)
{
    fill_digest(json_get(packet, "receipt"), "source_digest", "source_program");
}
