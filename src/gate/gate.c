#include "gate/gate.h"

#include "base/clock.h"
#include "base/text.h"
#include "gate/anchor/record.h"
#include "gate/loss/ownership.h"
#include "gate/owner/holds.h"
#include "gate/shell/shell.h"
#include "ledger/body.h"
#include "ledger/ledger.h"
#include "ledger/reader.h"
#include "ledger/redact.h"

#define HOLD_WAIT_MS DAY_MS
#define APPROVAL_WINDOW_MS HOUR_MS
#define DETAILS_FOR_MODEL 10
#define SHORT_HOLD_ID 10
#define CALLS_IN_FLIGHT 64

/* Telos's own steps were scored, if at all, as the call that asked for them. */
static bool load_rules(struct arena *arena, const struct action *action, struct judgement *judgement,
                       struct err *err)
{
    return policy_load(arena, action->project, &judgement->policy, err) &&
           (!action->host || anchor_find(arena, NULL, action->project, &judgement->anchor, err));
}

static void judge(struct arena *arena, const struct command *const *table, const struct action *action,
                  bool dry_run, struct judgement *judgement)
{
    judgement->body = action_json(arena, action);
    json_set(judgement->body, "facts",
             facts_gather(arena, table, action, &judgement->policy, dry_run, &judgement->saving));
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
    judge(arena, table, action, true, judgement);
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
    json_set_cstr(fields, "decision", decision_names[judgement->ruling.decision]);
    json_set(fields, "rules", json_new_list(arena, ruling_rule_ids(arena, &judgement->ruling).items));
    policy_fields(&judgement->policy, fields);
    if (judgement->score)
        score_fields(judgement->score, anchor_agent_id(judgement->anchor), fields);
    json_set_optional(fields, "hold_id", hold->id);
    json_set_optional(fields, "decision_seal", hold->decision_seal);
    return fields;
}

static bool settle(struct arena *arena, const struct action *action, const struct judgement *judgement,
                   unsigned flags, struct admission *admission, struct err *err)
{
    const struct ruling *ruling = &judgement->ruling;
    struct receipt receipt = action_receipt(arena, action);
    struct hold_answer hold = { .reason = ruling->decision == DECISION_ALLOW ? "ALLOWED" : "DENIED" };
    if (ruling->decision == DECISION_HOLD) {
        struct hold_request request = { .review = review_of(arena, action, ruling),
                                        .tier = receipt.tier,
                                        .verb = receipt.verb,
                                        .session = action->session,
                                        .wait_ms = HOLD_WAIT_MS,
                                        .window_ms = APPROVAL_WINDOW_MS,
                                        .call = action->call,
                                        .delivery = action->delivery };
        if (!hold_resolve(arena, &request, &hold, err))
            return false;
    }
    bool waits = ruling->decision == DECISION_HOLD && hold.state == HOLD_WAITING;
    bool runs = ruling->decision == DECISION_ALLOW || hold.state == HOLD_REDEEMED,
         may_run = runs || (waits && (flags & ADMIT_HOST_ASKS));
    *admission = (struct admission){ runs    ? DECISION_ALLOW
                                     : waits ? DECISION_HOLD
                                             : DECISION_DENY,
                                     runs ? doubt_of(arena, judgement->score) : refusal(arena, ruling, &hold),
                                     waits ? hold.id : NULL };

    struct json *fields = decision_fields(arena, action, judgement, &hold);
    receipt.id = receipt_new_id(arena);
    receipt.status = runs                          ? STATUS_APPROVED
                     : waits                       ? STATUS_HOLD
                     : hold.state == HOLD_REJECTED ? STATUS_REJECTED
                                                   : STATUS_REFUSED;
    receipt.reason = hold.reason;
    receipt.durable = may_run && (judgement->saving.destructive || ruling->decision == DECISION_HOLD);
    receipt.fields = fields;
    receipt.body = judgement->body;
    admission->facts = json_get(judgement->body, "facts");
    if (may_run && !saving_is_empty(&judgement->saving)) {
        struct digest manifest;
        if (!store_save(arena,
                        &(struct act){ .receipt_id = receipt.id,
                                       .session = action->session,
                                       .project = action->project,
                                       .durable = receipt.durable },
                        &judgement->saving, &manifest, err))
            return false;
        json_set_cstr(fields, "saved_sha256", manifest.hex);
    }
    if (may_run && !json_true(json_path(judgement->body, "facts.read_only")))
        json_set_int(fields, "opened_us", file_clock_us(arena));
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
    judge(arena, table, action, !has_policy, &judgement);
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

const char *gate_doubt(struct arena *arena, const struct action *action)
{
    struct anchor *anchor = NULL;
    AUTO(reader_close) struct reader reader = { .fd = -1, .filter = "\"decision\":" };
    if (!anchor_find(arena, NULL, action->project, &anchor, NULL) || !anchor ||
        !reader_open(&reader, action->session, NULL))
        return NULL;
    reader.offset = reader.size;
    const char *digest = action_receipt(arena, action).action_digest;
    struct json *receipt = NULL, *body = NULL;
    for (int looked = 0; looked < CALLS_IN_FLIGHT && (receipt = reader_previous(&reader)); looked++)
        if (equal(json_get_cstr(receipt, "action_digest"), digest))
            return receipt_body(arena, receipt, &body, NULL) ? doubt_of(arena, json_get(body, "score"))
                                                             : NULL;
    return NULL;
}

bool gate_record_outcome(struct arena *arena, const struct action *action, const struct outcome *outcome,
                         struct err *err)
{
    struct receipt receipt = action_receipt(arena, action);
    struct json *fields = json_new_object(arena);
    json_set_optional(fields, "host", action->host);
    if (action->kind != ACTION_READ && action->kind != ACTION_BOOKKEEPING) {
        json_set_int(fields, "closed_us", clock_now_us());
        file_clock_us(arena);
    }
    if (outcome->exit_code >= 0)
        json_set_int(fields, "exit_code", outcome->exit_code);
    json_set_cstr(fields, "output_digest", sha256_hex(arena, outcome->output));
    receipt.status = outcome->failed || outcome->exit_code > 0 ? STATUS_ERROR : STATUS_OK;
    receipt.reason = "OUTCOME";
    receipt.executed = true;
    receipt.fields = fields;
    return ledger_append(arena, action->session, &receipt, NULL, err);
}
