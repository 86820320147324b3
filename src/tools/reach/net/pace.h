/* When a host may next be asked. It is kept in the state folder, so it holds across calls and processes. */
#pragma once

#include "base/err.h"
#include "base/system/clock.h"

#define PACE_MAX_WAIT_MS MINUTE_MS /* a longer wait is reported instead */

/* Times from now. */
struct pause {
    int64_t asked_ms;    /* what the host asked for, by Crawl-delay, Retry-After or a rate limit */
    int64_t courtesy_ms; /* our own */
};

/*
 * Takes the host's turn and starts `pause`, or else gives the time to wait. A `follow_up`, such as the
 * target of a redirect, waits only for what the host asked.
 */
MUST_USE bool pace_take_turn(const char *host, struct pause pause, bool follow_up, int64_t *wait_ms,
                             struct err *err);
/* Starts a pause from now. One that would end later stays. */
MUST_USE bool pace_pause(const char *host, struct pause pause, struct err *err);
