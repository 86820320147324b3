#pragma once

#include "command/call.h"
#include "gate/anchor/record.h"

/* The anchor that --anchor names, else the one in force. NULL if there is none. */
MUST_USE bool call_anchor(struct call *call, struct anchor **anchor, struct err *err);

bool score_run(struct call *call, struct err *err);
void score_show(const struct json *result, struct screen *screen);
bool receipt_check_run(struct call *call, struct err *err);

bool anchor_init_run(struct call *call, struct err *err);
bool anchor_check_run(struct call *call, struct err *err);
void anchor_check_show(const struct json *result, struct screen *screen);
bool anchor_teach_run(struct call *call, struct err *err);
void anchor_teach_show(const struct json *result, struct screen *screen);
bool anchor_judge_run(struct call *call, struct err *err);
bool anchor_show_run(struct call *call, struct err *err);
void anchor_show_show(const struct json *result, struct screen *screen);

bool model_fetch_run(struct call *call, struct err *err);
bool model_embed_run(struct call *call, struct err *err);

bool audit_run(struct call *call, struct err *err);
void audit_show(const struct json *result, struct screen *screen);

bool replay_run(struct call *call, struct err *err);
void replay_show(const struct json *result, struct screen *screen);
