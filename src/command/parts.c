#include "command/parts.h"

#ifndef TELOS_LEFT_OUT
#define TELOS_LEFT_OUT NULL
#endif

const char *parts_left_out(void)
{
    return TELOS_LEFT_OUT;
}

bool parts_fail_missing(struct err *err, const char *what)
{
    const char *left_out = parts_left_out();
    return fail(err, ERR_UNAVAILABLE, "%s is not in this build of Telos, which leaves out: %s", what,
                left_out ? left_out : "nothing");
}
