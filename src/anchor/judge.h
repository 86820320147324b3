/* The optional judge: a language model that the owner names, and that is asked about doubtful calls. */
#pragma once

#include "anchor/anchor.h"
#include "base/system/clock.h"

#define JUDGE_COMMAND "anchor judge"
#define JUDGE_WORKER "governance"
#define JUDGE_LONGEST_MS (20 * SECOND_MS)

struct judge {
    const char *url;          /* the base of an OpenAI-compatible API, as in http://127.0.0.1:8080/v1 */
    const char *model;        /* may be NULL */
    const char *key_variable; /* the variable that holds its API key, or NULL */
    int64_t timeout_ms;
};

/* In the owner's configuration, which no agent may change. NULL unless that file exists. */
const char *judge_path(struct arena *arena);
MUST_USE bool judge_read(struct arena *arena, struct judge *judge, struct err *err);

/* {model, answer, crosses}, or {error}, for an action's redacted body. It is kept in the body as `judge`. */
struct json *judge_ask(struct arena *arena, const struct anchor *anchor, const struct json *body);
