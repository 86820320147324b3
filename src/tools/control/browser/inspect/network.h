/* The page's requests. */
#pragma once

#include "tools/control/browser/inspect/listing.h"

void network_list(struct listing *listing, const struct log_entry *request);
/* Every request of this page load. */
struct str network_text(struct task *task);
/* The status of the document that this action fetched, or NULL. */
const char *network_page_status(struct task *task);
/* Whether script made it, as against markup or the browser. */
bool request_is_call(const struct log_entry *request);
/* Marks the request with Chrome's id, which the page may not have announced yet. */
void network_note_mocked(struct browser *browser, const char *id);
