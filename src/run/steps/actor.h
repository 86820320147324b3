/* Who is calling, and what the owner's policy says of runs. */
#pragma once

#include "base/crypto.h"
#include "command/call.h"

#define DEFAULT_MAX_ITERATIONS 5
#define DEFAULT_MAX_ACTIONS 4000

struct run_policy {
    bool sign_off;                       /* an approval needs the owner's signature */
    int64_t max_iterations, max_actions; /* the most that an agent may ask for */
};

MUST_USE bool run_policy_read(struct call *call, struct run_policy *policy, struct err *err);

/* {who, session, name} */
struct json *actor_of(struct call *call);
/* "user" once the owner has signed, and otherwise "claimed". */
const char *actor_origin(const struct json *actor);

/*
 * Asks for the owner's passphrase and has `actor` sign `statement`. Without the owner at a terminal it
 * is ERR_DENIED, with a message that begins with `need`.
 */
MUST_USE bool actor_become_owner(struct call *call, struct json *actor, const char *need,
                                 const char *statement, struct err *err);

/* Whether `actor` signed exactly `statement`, with the key that it states, which *key becomes. */
bool actor_signed(struct arena *arena, const struct json *actor, const char *statement,
                  struct public_key *key);
