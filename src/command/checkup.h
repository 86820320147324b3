/* What `telos doctor` asks of an area. Each such function has a line in src/setup/health/doctor.c. */
#pragma once

#include "command/call.h"

enum health {
    HEALTH_PASSED,
    HEALTH_ABSENT,  /* an optional part is not set up */
    HEALTH_WARNING, /* works, with a gap that the owner should know of */
    HEALTH_FAILED,  /* makes the verdict DRIFT */
};

/* Really tries its part, and reports how it fares. With `from_agent` it runs no project command. */
typedef void checkup(struct call *call);

/* The detail of a fault names its repair. Returns the entry, for further members. */
PRINTF_LIKE(4, 5) struct json *checkup_report(struct call *call, const char *name, enum health health,
                                              const char *pattern, ...);
