/* A GitHub Actions run, read through the REST API. */
#pragma once

#include "command/call.h"

/* Sets the result's `run`, and adds a case for each job that did not pass. */
MUST_USE bool github_triage(struct call *call, const char *reference, struct json *cases, struct err *err);
