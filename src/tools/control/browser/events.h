/* An event from Chrome, and the handlers that live outside events.c. */
#pragma once

#include "tools/control/browser/browser.h"

struct event {
    struct browser *browser;
    struct arena *arena; /* ends with the event */
    const char *session;
    const struct json *params;
    struct tab *tab; /* of the session, or NULL */
};

/* Each follows a dotted path in the parameters. Absent text is "", and an unknown origin is "null". */
const char *event_text(const struct event *event, const char *path);
const char *event_origin(const struct event *event, const char *path);
const char *context_origin(const struct event *event, const char *path);

typedef void event_handler(const struct event *event);
event_handler on_console, on_exception, on_browser_message, on_script;
event_handler on_request, on_headers_sent, on_response, on_headers_received, on_request_finished,
    on_request_failed;

/* The tab shows a new document. The requests that fetched it, redirects too, belong to that load. */
void network_begin_load(const struct event *event, const char *loader);
