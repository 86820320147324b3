/* One job's log, judged. */
#pragma once

#include "command/verdict.h"
#include "tools/ci/log.h"

/*
 * Fills `item` from a finished log. `conclusion` is what the CI service says of the job, or NULL.
 * The log may be empty.
 */
void case_describe(struct json *item, const struct build_log *log, const char *conclusion, size_t budget);
void case_conclude(struct json *item, enum verdict verdict, const char *kind);
