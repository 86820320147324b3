/* The lab: each tool checks a claim about the user's own data, and writes a packet that recomputes it. */
#pragma once

#include "proof/lane.h"

extern const struct command lab_commands[];
extern const struct lane lab_lanes[];

/* In the worker. */
bool lab_run(struct call *call, struct err *err);
bool lab_serve(struct call *call, struct err *err);
void lab_recompute(struct proof *proof);
