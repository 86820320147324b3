/* Action receipts: a recorded action as append-only events, and the check of those that others wrote. */
#include "base/system/clock.h"
#include "ledger/calls.h"
#include "ledger/reader.h"
#include "ledger/verify.h"
#include "proof/lanes/lanes.h"
#include "proof/verify.h"

#define EVENT_FIELDS                                                                                  \
    "action_id action_intent_id event_id event_type idempotency_key action.kind agent.principal "     \
    "component.name component.version component.config_hash input_materials[] side_effect.class "     \
    "policy.decision policy.ref verification.verdict result.state result.stop_reason retry.attempt# " \
    "retry.max_attempts# receipts[+] persistence.append_only? created_at"

bool receipt_sealed(struct arena *arena, const struct json *receipt)
{
    return json_get_cstr(receipt, "seal") &&
           equal(json_get_cstr(receipt, "seal"), receipt_digest(arena, receipt, NULL).hex);
}

/* The gate opens a window for the files that an action may write, unless it only reads. */
const char *receipt_effect_class(const struct json *receipt)
{
    const char *tier = json_get_cstr(receipt, "tier");
    if (among(tier, "T0 T1") ||
        (equal(json_get_cstr(receipt, "status"), "APPROVED") && !json_get(receipt, "opened_us")))
        return "read";
    return equal(tier, "T2") ? "write" : "mixed";
}

static void check_evidence(struct proof *proof, const struct json *event, const char *where)
{
    const struct json *materials = json_get(event, "input_materials"),
                      *receipts = json_get(event, "receipts");
    for (size_t i = 0; i < json_count(materials); i++)
        proof_require(proof, json_at(materials, i), format(proof->arena, "%s.input_materials[%zu]", where, i),
                      "ref digest@");
    for (size_t i = 0; i < json_count(receipts); i++) {
        const struct json *item = json_at(receipts, i), *receipt = json_get(item, "receipt");
        const char *at = format(proof->arena, "%s.receipts[%zu]", where, i);
        if (proof_require(proof, item, at, "hash@") && receipt &&
            !(receipt_sealed(proof->arena, receipt) &&
              ends_with(json_get_cstr(item, "hash"), json_get_cstr(receipt, "seal"))))
            proof_drift(proof, "receipt_hash_mismatch", "%s.hash", at);
    }
}

static void check_event(struct proof *proof, const struct json *event, const char *where, struct map *earlier)
{
    const char *state = json_cstr(json_path(event, "result.state"));
    enum verdict stated = verdict_from_name(json_cstr(json_path(event, "verification.verdict")));
    int64_t time_ms = 0;
    if (!proof_require(proof, event, where, EVENT_FIELDS))
        return;
    proof_one_of(proof, event, where, "side_effect.class", SIDE_EFFECT_CLASSES);
    proof_one_of(proof, event, where, "policy.decision", POLICY_DECISIONS);
    proof_one_of(proof, event, where, "result.state", ACTION_STATES);
    proof_one_of(proof, event, where, "verification.verdict", "MATCH DRIFT UNVERIFIABLE");
    check_evidence(proof, event, where);
    if (stated != VERDICT_MATCH)
        proof_fail(proof, stated, "action_not_verified", "%s.verification.verdict", where);
    if (among(state, "admitted running completed") &&
        !equal(json_cstr(json_path(event, "policy.decision")), "allow"))
        proof_drift(proof, "admission_not_allowed", "%s.policy.decision", where);
    if (json_real(json_path(event, "retry.attempt"), 0) >
        json_real(json_path(event, "retry.max_attempts"), 0))
        proof_drift(proof, "state_model_violation", "%s.retry.attempt", where);
    if (!json_true(json_path(event, "persistence.append_only")))
        proof_drift(proof, "state_model_violation", "%s.persistence.append_only", where);
    if (!time_from_iso(json_get_str(event, "created_at"), &time_ms))
        proof_drift(proof, "state_model_violation", "%s.created_at", where);
    if (json_present(json_get(event, "compensates")) &&
        !map_find(earlier, json_get_str(event, "compensates")))
        proof_gap(proof, "evidence_ref_unresolvable", "%s.compensates", where);
    if (!map_add(earlier, json_get_str(event, "event_id")))
        proof_drift(proof, "event_rewritten", "%s.event_id", where);
    map_add(earlier, json_get_str(event, "action_id"));
}

void action_receipt_check(struct proof *proof)
{
    const struct json *events = json_get(proof->packet, "events");
    struct map earlier = { proof->arena };
    proof_check(proof, "events");
    if (!events)
        check_event(proof, proof->packet, "event", &earlier);
    else if (proof_require(proof, proof->packet, "", "events[+]"))
        for (size_t i = 0; i < events->count; i++)
            check_event(proof, json_at(events, i), proof_index(proof, "events", i), &earlier);
}

static const char *state_of(const struct json *receipt)
{
    const char *status = json_get_cstr(receipt, "status");
    return equal(status, "OK")                         ? "completed"
           : among(status, "ERROR DRIFT")              ? "failed"
           : equal(status, "APPROVED")                 ? "admitted"
           : among(status, "HOLD NEEDS_HUMAN DRY_RUN") ? "proposed"
                                                       : "cancelled";
}

static void add_identity(struct json *event, const struct json *first, const struct json *receipt)
{
    struct arena *arena = event->arena;
    const char *id = json_get_or(first, "receipt_id", "");
    json_set_cstr(event, "action_id", format(arena, "act_%s", id));
    json_set_cstr(event, "action_intent_id", json_get_or(first, "action_digest", id));
    json_set_cstr(event, "idempotency_key", id);
    export_members(event, receipt, "event_id=receipt_id created_at=ts");
    json_set_cstr(event, "event_type", format(arena, "action_%s", state_of(receipt)));
    export_members(json_set_object(event, "action"), first, "kind=verb tool");
    json_set_cstr(
        json_set_object(event, "agent"), "principal",
        format(arena, "%s:%s", json_get_or(first, "host", "telos"), json_get_or(first, "session_id", "")));
    struct json *component = json_set_object(event, "component");
    struct json *policies =
        export_members(json_new_object(arena), first, "user_policy_sha256 project_policy_sha256");
    export_members(component, receipt, "name=module version=module_version");
    json_set_cstr(component, "config_hash", tagged_json_digest(arena, policies));
    json_set_cstr(json_set_object(event, "trace"), "span_ref", format(arena, "receipt:%s", id));
    export_members(event, first, "intent_ref=action_digest authority_ref=grant_id review_ref=hold_id");
    json_set_cstr(event, "compensation_ref",
                  json_get_or(first, "snapshot", json_get_cstr(first, "saved_sha256")));
    export_members(event, receipt, "execution_ref=output_digest evidence_ref=seal");
}

static void add_event(struct json *events, const struct json *first, const struct json *receipt,
                      const char *verdict)
{
    struct arena *arena = events->arena;
    struct json *event = json_push_object(events);
    const char *status = json_get_cstr(first, "status");
    add_identity(event, first, receipt);
    struct json *materials = json_set_array(event, "input_materials");
    if (json_get_cstr(first, "body_sha256")) {
        struct json *material = json_push_object(materials);
        json_set_cstr(material, "ref", "body");
        json_set_cstr(material, "digest", digest_tag(arena, json_get_cstr(first, "body_sha256")));
    }
    json_set_cstr(json_set_object(event, "side_effect"), "class", receipt_effect_class(first));
    struct json *policy = json_set_object(event, "policy"), *result = json_set_object(event, "result");
    const char *rules = list_join(arena, json_to_strings(arena, json_get(first, "rules")).items, ",");
    json_set_cstr(policy, "decision",
                  equal(status, "HOLD") && first == receipt ? "require_review"
                  : equal(state_of(first), "cancelled")     ? "block"
                                                            : "allow");
    json_set_cstr(policy, "ref", format(arena, "policy:%s", *rules ? rules : "default"));
    json_set_cstr(json_set_object(event, "verification"), "verdict", verdict);
    json_set_cstr(result, "state", state_of(receipt));
    json_set_cstr(result, "stop_reason", json_get_or(receipt, "reason", state_of(receipt)));
    struct json *execution =
        export_members(json_set_object(event, "execution"), receipt,
                       "external_request_id terminal_status=status redacted_after_ref=output_digest");
    export_members(execution, first, "idempotency_key=receipt_id redacted_before_ref=body_sha256");
    struct json *retry = json_set_object(event, "retry"),
                *sealed = json_push_object(json_set_array(event, "receipts"));
    json_set_int(retry, "attempt", 1);
    json_set_int(retry, "max_attempts", 1);
    json_set_cstr(sealed, "hash", digest_tag(arena, json_get_or(receipt, "seal", "")));
    json_set(sealed, "receipt", receipt);
    json_set_bool(json_set_object(event, "persistence"), "append_only", true);
}

/* The next receipt of the same call, if that is its outcome. */
static const struct json *find_outcome(struct reader *reader, const struct json *first)
{
    reader->query.call_id = receipt_call_id(first);
    if (!reader->query.call_id || !call_may_run(first))
        return NULL;
    for (const struct json *receipt; (receipt = reader_next(reader));)
        if (json_get_int(receipt, "seq", 0) > json_get_int(first, "seq", 0))
            return receipt_is(receipt, RECEIPT_OUTCOME) ? receipt : NULL;
    return NULL;
}

static bool find_latest(struct call *call, struct json **receipt, struct err *err)
{
    AUTO(reader_close) struct reader reader = { .fd = -1 };
    const char *session = NULL;
    if (!session_find(call->arena, "last", &session, err) || !reader_open(&reader, session, err))
        return false;
    reader.offset = reader.size;
    const struct json *found = reader_previous(&reader);
    while (receipt_is(found, RECEIPT_OUTCOME))
        found = reader_previous(&reader);
    *receipt = found ? json_copy(call->arena, found) : NULL;
    return found || fail(err, ERR_NOT_FOUND, "no action has been recorded yet");
}

bool action_receipt_run(struct call *call, struct err *err)
{
    AUTO(reader_close) struct reader reader = { .fd = -1 };
    struct json *first = NULL, *report = json_new_object(call->arena);
    if (arg_given(call, "check"))
        return verify_records(call, &proof_lanes[LANE_ACTION_RECEIPT], "events", err);
    if (!(arg_given(call, "id") ? receipt_find(call->arena, arg_text(call, "id"), &first, err)
                                : find_latest(call, &first, err)))
        return false;
    const char *session = json_get_or(first, "session_id", "");
    if (!ledger_verify_session(session, &(struct verify_options){ .with_bodies = true }, report, err) ||
        !reader_open(&reader, session, err))
        return false;
    const struct json *outcome = find_outcome(&reader, first);
    struct json *events = json_set_array(call->result, "events");
    add_event(events, first, first, json_get_cstr(report, "verdict"));
    if (outcome)
        add_event(events, first, json_copy(call->arena, outcome), json_get_cstr(report, "verdict"));
    return true;
}
