/* The page's console: what its scripts log and throw, and what the browser complains of. */
#pragma once

#include "tools/control/browser/inspect/listing.h"

/* Each is a log_copy. */
struct messages {
    VEC_FIELDS(struct log_entry);
};

void console_list(struct task *task, const struct messages *messages, struct listing *listing);
/* Every message of this page load. */
struct str console_text(struct task *task);
