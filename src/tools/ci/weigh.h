/* What each line would add to an excerpt. The model finds the passage; this favours its headlines, each once.
 */
#pragma once

#include "tools/ci/log.h"

/* `chances` are the model's, one for each line. */
float *log_weigh(struct arena *arena, const struct build_log *log, const float *chances);
