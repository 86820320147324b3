/* Times are milliseconds since 1970, UTC. */
#pragma once

#include "base/err.h"
#include "base/str.h"

#define SECOND_MS ((int64_t)1000)
#define MINUTE_MS (60 * SECOND_MS)
#define HOUR_MS (60 * MINUTE_MS)
#define DAY_MS (24 * HOUR_MS)

int64_t clock_now_ms(void);
int64_t clock_now_us(void);
/* For measuring: never goes back, and has no meaning of its own. */
int64_t clock_steady_ms(void);
void clock_sleep_us(int64_t microseconds);

/* "2027-01-02T07:03:46.806Z" */
char *time_to_iso(struct arena *arena, int64_t time_ms);
/* "2027-01-02 08:03:46", in the user's zone. */
char *time_to_local(struct arena *arena, int64_t time_ms);

/* An ISO 8601 date, with or without a time; UTC unless it names an offset. */
bool time_from_iso(struct str text, int64_t *time_ms);
/* "90s", "15m", "2h", "30 days", "1w"; a bare number is seconds. */
bool duration_from_text(struct str text, int64_t *duration_ms);
/* "15m", "1h", "3d": rounded, for people. */
char *duration_to_text(struct arena *arena, int64_t duration_ms);
/* An ISO time, or a duration that counts back from now. */
bool time_from_text(struct str text, int64_t *time_ms);
