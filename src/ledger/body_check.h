/* Checks the bodies that a session's receipts name against their digests, in flat memory. */
#pragma once

#include "base/sha256.h"
#include "formats/json.h"

/* The members by which a receipt names a body: its own, its anchor's text, and a run's diff. */
#define BODY_MEMBER_COUNT 3

enum body_state { BODY_WHOLE, BODY_MISSING, BODY_CHANGED, BODY_UNREADABLE, BODY_STATE_COUNT };

struct named_body {
    struct digest digest;
    size_t line; /* of the receipt that names it */
    enum body_state state;
};

/* Start one as `{ arena, session }`, give it each receipt in order, and finish. */
struct body_check {
    struct arena *arena;
    const char *session;

    VEC(struct named_body) waiting;
    struct digest latest[BODY_MEMBER_COUNT];
    struct named_body first[BODY_STATE_COUNT]; /* in each state; its line is 0 while there is none */
};

/* The receipt that `forget` appends excuses the bodies that are missing before it. */
void body_check_add(struct body_check *check, const struct json *receipt, size_t line);

/* The body at fault, or NULL. `checked_bytes` is how long the ledger was when the check began. */
const struct named_body *body_check_finish(struct body_check *check, int64_t checked_bytes);
