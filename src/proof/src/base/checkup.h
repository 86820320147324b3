/* What `telos doctor` asks of an area. Each such function has a line in src/host/health/doctor.c. */
#pragma once

#include "base/call.h"

enum finding {
    FINDING_PASSED,
    FINDING_ABSENT,  /* an optional part is not set up */
    FINDING_WARNING, /* works, with a gap that the owner should know of */
    FINDING_FAILED,  /* makes the verdict DRIFT */
};

/* Really tries its part, and reports one or more findings. With `from_agent` it runs no project command. */
typedef void checkup(struct call *call);

/* The detail of a fault names its repair. Returns the entry, for further members. */
PRINTF_LIKE(4, 5) struct json *checkup_report(struct call *call, const char *name, enum finding finding,
                                              const char *pattern, ...);
