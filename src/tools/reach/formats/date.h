/* Dates as feeds write them. */
#pragma once

#include "base/str.h"

/* RFC 822 or ISO 8601 as "2003-12-31T10:14:55Z", with milliseconds if it has any. NULL if it is neither. */
const char *feed_date(struct arena *arena, const char *text);
