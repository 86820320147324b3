#include "gate/gate.h"

#include "base/clock.h"
#include "base/text.h"
#include "gate/anchor/record.h"
#include "gate/owner/holds.h"
#include "gate/shell/shell.h"
#include "gate/snapshots.h"
#include "ledger/body.h"
#include "ledger/calls.h"
#include "ledger/ledger.h"
#include "ledger/redact.h"

#define HOLD_WAIT_MS DAY_MS
#define APPROVAL_WINDOW_MS HOUR_MS
#define DETAILS_FOR_MODEL 10
#define SHORT_HOLD_ID 10

/* Telos's own steps were scored, if at all, as the call that asked for them. */
static bool load_rules(struct arena *arena, const struct action *action, struct judgement *judgement,
                       struct err *err)
{
    return policy_load(arena, action->project, &judgement->policy, err) &&
           (!action->host || anchor_find(arena, NULL, action->project, &judgement->anchor, err));
}

static void judge(struct arena *arena, const struct command *const *table, const struct action *action,
                  struct judgement *judgement)
{
    judgement->body = action_json(arena, action);
    json_set(judgement->body, "facts",
             facts_gather(arena, table, action, &judgement->policy, &judgement->stakes));
    judgement->ruling = decide(arena, judgement->body, &judgement->policy);
    if (!judgement->anchor)
        return;
    AUTO(scorer_close) struct scorer scorer = { arena, judgement->anchor };
    judgement->score = score_into_ruling(&scorer, action->session, judgement->body, &judgement->ruling);
}

static bool check_size(const struct action *action, struct err *err)
{
    return action->kind != ACTION_SHELL || action->text.len <= SHELL_MAX_BYTES ||
           fail(err, ERR_TOO_LARGE, "the command is longer than %zu MiB; put its text in a file",
                SHELL_MAX_BYTES / MIB);
}

bool gate_judge(struct arena *arena, const struct command *const *table, const struct action *action,
                struct judgement *judgement, struct err *err)
{
    *judgement = (struct judgement){ 0 };
    if (!check_size(action, err) || !load_rules(arena, action, judgement, err))
        return false;
    judge(arena, table, action, judgement);
    return true;
}

/* The command, its folder and its losses, but not the call's id or description. */
static struct json *review_of(struct arena *arena, const struct action *action, const struct ruling *ruling)
{
    struct json *review = json_new_object(arena), *exact = json_new_object(arena);
    json_merge(exact, action->input);
    LIST_EACH (remark, LIST("description", "instruction", "explanation"))
        json_remove(exact, remark);
    bool opaque = action->kind == ACTION_MCP || action->kind == ACTION_OTHER;
    const char *subject = opaque ? format(arena, "%s %s", action->tool,
                                          json_dump(arena, redact_json(arena, exact), JSON_COMPACT).ptr)
                                 : action_subject(arena, action);
    json_set_cstr(review, "kind", action_kind_names[action->kind]);
    json_set_str(review, "subject", action->kind == ACTION_SHELL ? action->text : str_of(subject));
    json_set_cstr(review, "cwd", action->cwd);
    json_set(review, "causes", ruling_json(arena, ruling, SIZE_MAX));
    json_set_cstr(review, "exact_sha256",
                  action->kind == ACTION_SHELL ? sha256_hex(arena, action->text) : sha256_json(arena, exact));
    return redact_json(arena, review);
}

static const char *refusal(struct arena *arena, const struct ruling *ruling, const struct hold_answer *hold)
{
    struct buf text = { arena };
    bool denied = ruling->decision == DECISION_DENY, rejected = !denied && hold->state == HOLD_REJECTED;
    buf_puts(&text, denied     ? "Telos denied this call.\n"
                    : rejected ? "The owner rejected this call.\n"
                               : "Telos held this call.\n");
    causes_describe(&text, redact_json(arena, ruling_json(arena, ruling, DETAILS_FOR_MODEL)), true);
    if (denied || rejected)
        buf_puts(&text, "Do not try to do the same another way.");
    else
        buf_printf(&text,
                   "If it is really needed, ask the owner to run 'telos confirm approve %.*s' in their own "
                   "terminal, then repeat the same call. "
                   "Do not try to get around the hold.",
                   SHORT_HOLD_ID, hold->id);
    return buf_cstr(&text);
}

static const char *doubt_of(struct arena *arena, const struct json *score)
{
    /* The agent can do nothing about a missing model, and would hear of it at every call. */
    if (score_verdict_of(score) != SCORE_CLARIFY || equal(json_get_cstr(score, "stage"), "unscored"))
        return NULL;
    return format(arena,
                  "Telos let this call run, but questions it against the agent's Purpose Anchor. %s "
                  "If that is so, stop and ask the owner.",
                  json_get_or(score, "reason", ""));
}

static struct json *decision_fields(struct arena *arena, const struct action *action,
                                    const struct judgement *judgement, const struct hold_answer *hold)
{
    struct json *fields = json_new_object(arena);
    json_set_optional(fields, "host", action->host);
    json_set_cstr(fields, "call_id", call_id_of(arena, action->call_id));
    if (action->host)
        json_set_int(fields, "turn", session_turn(action->session));
    json_set_cstr(fields, "decision", decision_names[judgement->ruling.decision]);
    json_set(fields, "rules", json_new_list(arena, ruling_rule_ids(arena, &judgement->ruling).items));
    policy_fields(&judgement->policy, fields);
    if (judgement->score)
        score_fields(judgement->score, anchor_agent_id(judgement->anchor), fields);
    json_set_optional(fields, "hold_id", hold->id);
    json_set_optional(fields, "decision_seal", hold->decision_seal);
    return fields;
}

static bool resolve_hold(struct arena *arena, const struct action *action, const struct ruling *ruling,
                         const struct receipt *receipt, struct hold_answer *hold, struct err *err)
{
    struct hold_request request = { .review = review_of(arena, action, ruling),
                                    .tier = receipt->tier,
                                    .verb = receipt->verb,
                                    .session = action->session,
                                    .wait_ms = HOLD_WAIT_MS,
                                    .window_ms = APPROVAL_WINDOW_MS,
                                    .call = action->call,
                                    .delivery = action->delivery };
    return hold_resolve(arena, &request, hold, err);
}

static enum status status_after(const struct ruling *ruling, const struct hold_answer *hold)
{
    if (ruling->decision == DECISION_DENY)
        return STATUS_REFUSED;
    if (ruling->decision == DECISION_ALLOW || hold->state == HOLD_REDEEMED)
        return STATUS_APPROVED;
    return hold->state == HOLD_REJECTED ? STATUS_REJECTED : STATUS_HOLD;
}

static struct admission admission_of(struct arena *arena, const struct judgement *judgement,
                                     enum status status, const struct hold_answer *hold)
{
    const struct json *facts = json_get(judgement->body, "facts");
    if (status == STATUS_APPROVED)
        return (struct admission){ DECISION_ALLOW, doubt_of(arena, judgement->score), NULL, facts };
    const char *message = refusal(arena, &judgement->ruling, hold);
    if (status == STATUS_HOLD)
        return (struct admission){ DECISION_HOLD, message, hold->id, facts };
    return (struct admission){ DECISION_DENY, message, NULL, facts };
}

static bool may_change_files(const struct action *action, const struct judgement *judgement)
{
    if (action->kind == ACTION_BOOKKEEPING)
        return judgement->stakes.runs_telos;
    return action->kind != ACTION_FETCH && !json_true(json_path(judgement->body, "facts.read_only"));
}

static bool warns_of_no_copy(const struct judgement *judgement)
{
    JSON_EACH (finding, json_path(judgement->body, "facts.findings"))
        if (among(json_get_cstr(finding, "rule"), "loss.too-large loss.store-full"))
            return true;
    return false;
}

static bool take_first_snapshot(struct arena *arena, const struct action *action,
                                const struct judgement *judgement, unsigned flags,
                                const struct receipt *receipt, struct json *fields, struct err *err)
{
    struct starting_call call = { .action = action,
                                  .stakes = &judgement->stakes,
                                  .receipt_id = receipt->id,
                                  .call_id = json_get_cstr(fields, "call_id"),
                                  .turn = json_get_int(fields, "turn", 0),
                                  .must_keep_all = judgement->ruling.decision == DECISION_ALLOW &&
                                                   !warns_of_no_copy(judgement),
                                  .durable = receipt->durable };
    call.flags |= flags & ADMIT_ATTENDED ? CALL_ATTENDED : 0U;
    call.flags |= receipt->status == STATUS_HOLD ? CALL_ASKED : 0U;
    const char *handle = NULL;
    if (!snapshots_before_call(arena, judgement->policy.undo, &call, &handle, err))
        return false;
    json_set_cstr(fields, "snapshot", handle);
    return true;
}

static bool settle(struct arena *arena, const struct action *action, const struct judgement *judgement,
                   unsigned flags, struct admission *admission, struct err *err)
{
    const struct ruling *ruling = &judgement->ruling;
    struct receipt receipt = action_receipt(arena, action);
    struct hold_answer hold = { .reason = ruling->decision == DECISION_ALLOW ? "ALLOWED" : "DENIED" };
    if (ruling->decision == DECISION_HOLD && !resolve_hold(arena, action, ruling, &receipt, &hold, err))
        return false;
    receipt.status = status_after(ruling, &hold);
    *admission = admission_of(arena, judgement, receipt.status, &hold);

    bool is_asked = receipt.status == STATUS_HOLD && (flags & ADMIT_HOST_ASKS);
    bool may_run = receipt.status == STATUS_APPROVED || is_asked;
    struct json *fields = decision_fields(arena, action, judgement, &hold);
    if (is_asked)
        json_set_bool(fields, "asked", true);
    receipt.id = receipt_new_id(arena);
    receipt.reason = hold.reason;
    receipt.durable = may_run && (judgement->stakes.destructive || ruling->decision == DECISION_HOLD);
    receipt.fields = fields;
    receipt.body = judgement->body;
    if (may_run && !(flags & ADMIT_REPEAT) && may_change_files(action, judgement) &&
        !take_first_snapshot(arena, action, judgement, flags, &receipt, fields, err))
        return false;
    return (!judgement->anchor || anchor_record(arena, action->session, judgement->anchor, fields, err)) &&
           ledger_append(arena, action->session, &receipt, &admission->receipt, err);
}

static bool record_fault(struct arena *arena, const struct action *action, const struct judgement *judgement,
                         bool allowed)
{
    struct receipt receipt = action_receipt(arena, action);
    struct json *fields = json_new_object(arena);
    json_set_optional(fields, "host", action->host);
    receipt.status = allowed ? STATUS_APPROVED : STATUS_UNAVAILABLE;
    receipt.reason = "POLICY_UNUSABLE";
    receipt.fields = fields;
    receipt.body = judgement->body;
    return ledger_append(arena, action->session, &receipt, NULL, NULL);
}

bool gate_admit(struct arena *arena, const struct command *const *table, const struct action *action,
                unsigned flags, struct admission *admission, struct err *err)
{
    struct judgement judgement = { 0 };
    if (!check_size(action, err))
        return false;
    bool has_policy = load_rules(arena, action, &judgement, err);
    judge(arena, table, action, &judgement);
    if (has_policy && settle(arena, action, &judgement, flags, admission, err))
        return true;

    /* Reading goes on, so that the fault can be found. */
    bool harmless = judgement.ruling.decision == DECISION_ALLOW &&
                    json_true(json_path(judgement.body, "facts.read_only"));
    *admission = (struct admission){ DECISION_ALLOW };
    if (!has_policy)
        record_fault(arena, action, &judgement, harmless);
    return harmless ||
           fail_in(err, "only reads can run until the owner %s ('telos doctor' checks it)",
                   has_policy ? "frees space in, or repairs, the state folder" : "corrects that file");
}

bool admission_check(const struct admission *admission, struct err *err)
{
    return admission->decision == DECISION_ALLOW ||
           fail(err, admission->decision == DECISION_HOLD ? ERR_HELD : ERR_DENIED, "%s", admission->message);
}

const char *gate_doubt(struct arena *arena, const struct json *decision)
{
    struct json *body = NULL;
    if (!json_get(decision, "score") || !receipt_body(arena, decision, &body, NULL))
        return NULL;
    return doubt_of(arena, json_get(body, "score"));
}
