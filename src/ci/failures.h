/* The failing tests and errors that common tools print. */
#pragma once

#include "base/json.h"
#include "ci/log.h"

#define MAX_FAILURES 20

/* [{kind, test?, file?, line?, message?, log_line}] in the log's order, redacted. */
struct json *failures_find(struct arena *arena, const struct build_log *log, const float *chances);
/* A fault of the machine or the network that the excerpt shows, as a kind; or NULL. */
const char *failure_kind_of_text(struct arena *arena, struct str excerpt);
const char *failure_fix(const char *kind);
