/* The lanes that belong to no other area, and what they share. */
#pragma once

#include "base/map.h"
#include "base/sha256.h"
#include "base/system/process.h"
#include "gate/own_calls/execute.h"
#include "proof/packet.h"

#define AGENT_ACTION_SCHEMA "project-telos.proof-packet/v1"
#define SIDE_EFFECT_CLASSES "none read write external_call human_action mixed"
#define ACTION_STATES "proposed admitted running completed failed cancelled compensated"
#define POLICY_DECISIONS "allow block escalate require_review"

enum {
    LANE_ACTION,
    LANE_RESEARCH,
    LANE_VISUAL,
    LANE_OSCILLATOR,
    LANE_BUILD,
    LANE_WORKFLOW,
    LANE_ACTION_RECEIPT
};
extern const struct lane proof_lanes[];

void action_check(struct proof *proof);
void research_check(struct proof *proof);
void visual_check(struct proof *proof);
void oscillator_check(struct proof *proof);
void build_check(struct proof *proof);
void workflow_check(struct proof *proof);
void action_receipt_check(struct proof *proof);

void research_fill(struct json *packet);
void visual_fill(struct json *packet);
void oscillator_fill(struct json *packet);

void action_export(const struct proof *proof, struct json *form);
void research_export(const struct proof *proof, struct json *form);
void visual_export(const struct proof *proof, struct json *form);
void conservation_export(const struct proof *proof, struct json *form);

/* Each adds the lane's members from the call's arguments. */
bool action_make(struct call *call, struct json *packet, struct err *err);
bool research_make(struct call *call, struct json *packet, struct err *err);
bool visual_make(struct call *call, struct json *packet, struct err *err);
bool build_make(struct call *call, struct json *packet, struct err *err);
/* Writes the input of the lane's --demo into `folder`, and sets the arguments that use it. */
MUST_USE bool demo_prepare(struct call *call, const struct lane *lane, const char *folder, struct err *err);

bool action_receipt_run(struct call *call, struct err *err);
/* Of a ledger receipt: whether its seal recomputes, and the side-effect class of its action. */
bool receipt_sealed(struct arena *arena, const struct json *receipt);
const char *receipt_effect_class(const struct json *receipt);

/* Runs a command through the gate, keeping its output. `command` is the text that the gate sees. */
MUST_USE bool run_for_packet(struct call *call, const char *command, const char *const *argv,
                             struct execution *run, struct err *err);
/* Embeds each file of the argument as {id, ref, content_hash, body}. */
MUST_USE bool add_sources(struct call *call, const char *argument, struct json *sources, struct err *err);
/* The ids of a packet's source_refs. One that is used twice is a failure. */
struct map source_ids(struct proof *proof);

/* For a fixture: sets object[key] to the digest of object[body] if it says "recompute". */
void fill_digest(struct json *object, const char *key, const char *body);

/* For exports. `names` are between spaces, each "NAME" or "NAME=PATH"; a digest loses its "sha256:". */
struct json *export_members(struct json *to, const struct json *from, const char *names);
void export_each(struct json *form, const char *key, const struct json *items, const char *names);

/* How far a series of values strays from its mean. Its members are NaN if it cannot be computed. */
struct spread {
    double mean, drift;
};

#define MAX_RELATIVE_DRIFT 0.1
struct spread spread_of(const double *values, size_t count, bool relative);
/* Adds {metric, recomputed} to the report's per_metric. */
struct json *report_metric(struct proof *proof, const char *metric, double recomputed);

/* The `chain` of a workflow ledger's entry. Hash version 2 covers the whole entry. */
struct digest workflow_link(const struct json *ledger, const struct json *entry, const char *previous,
                            bool whole_entry);
