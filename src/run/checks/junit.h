/* A verification as JUnit XML, which CI services show as test results. */
#pragma once

#include "formats/json.h"

struct str junit_report(struct arena *arena, const struct json *verification);
