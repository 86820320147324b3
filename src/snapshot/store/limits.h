/* What policy lets the snapshot store keep. */
#pragma once

#include <stdint.h>

struct store_limits {
    int64_t max_bytes;      /* of all copies together */
    int64_t max_file_bytes; /* of one copy, and of all that must be copied before one call */
    int64_t max_age_ms;
};
