/* A run as a proof packet, and its iterations as a loop ledger. */
#pragma once

#include "contract/run.h"
#include "proof/packet.h"

enum { LANE_RUN, LANE_LOOP };
extern const struct lane run_lanes[];

/* What a reader wants from a run's bodies. A packet has it as `run`, and verifying derives it again. */
struct json *run_view(const struct run *run);

void run_packet_check(struct proof *proof);
void run_packet_compare(struct proof *proof, const char *root, bool rerun);
void loop_ledger_check(struct proof *proof);

/* The run that the call's `spec` names, or the current one. It must be in the ledger. */
MUST_USE bool run_recorded(struct call *call, struct run *run, struct err *err);
/* Its packet, not yet sealed. */
MUST_USE bool run_packet(struct call *call, struct json **out, struct err *err);

bool proof_run_run(struct call *call, struct err *err);
bool loop_ledger_run(struct call *call, struct err *err);
