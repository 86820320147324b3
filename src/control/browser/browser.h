/* The browser that a keeper holds, and what its events have told us. It outlives calls, so sizes are fixed.
 */
#pragma once

#include <sys/types.h>

#include "base/call.h"
#include "control/browser/cdp.h"

#define MAX_TABS 256
#define MAX_REMOTE_FRAMES 256
#define MAX_CONTEXTS 1024
#define LOG_LINES 500

typedef char chrome_id[72];
typedef char origin_text[280];

struct tab {
    chrome_id id, session; /* `id` is also its main frame's; empty in a free slot */
    int64_t number;
    bool watched, loading, crashed, unused_popup;
    char dialog[512]; /* the open one's kind and message */
    origin_text dialog_origin;
};

/* A frame of another site runs apart, with a session of its own. */
struct remote_frame {
    chrome_id session, tab;
};

struct script_context {
    chrome_id session, main_world_of;
    int64_t id;
    origin_text origin;
};

struct log_line {
    chrome_id tab, request;
    origin_text origin;
    char outcome[48], text[1024];
    bool unprompted; /* it came while no action was under way */
};

struct log {
    struct log_line lines[LOG_LINES]; /* a ring */
    size_t count;
};

/* What has happened since a call began. */
struct happenings {
    bool navigated, dialog, requested, logged;
    int64_t opened_tab;
    origin_text blocked;
    chrome_id download;
    char download_name[256], download_state[16];
};

struct browser {
    struct cdp cdp;
    pid_t pid; /* 0 for an attached one */
    bool open, attached, acting;
    struct arena memory; /* of `profile` */
    const char *profile;

    struct tab tabs[MAX_TABS], *current;
    int64_t tabs_opened, next_ref;
    struct remote_frame remote_frames[MAX_REMOTE_FRAMES];
    struct script_context contexts[MAX_CONTEXTS]; /* a ring */
    size_t context_count;
    struct log console, network;
    struct happenings seen;

    struct arena origins_memory, snapshot_memory[2];
    struct strings origins;      /* where a tab may go: those of the grants for the latest action */
    struct str last_snapshot[2]; /* whole, and of controls only */
};

#define KEEP(array, text) snprintf(array, sizeof(array), "%s", text)

/* chrome.c */
MUST_USE bool browser_launch(struct browser *browser, struct call *call, struct err *err);
MUST_USE bool browser_attach(struct browser *browser, struct arena *arena, int port, struct err *err);
void browser_stop(struct browser *browser);

/* events.c */
void browser_on_event(void *context, const struct json *message);
struct tab *tab_with_id(struct browser *browser, const char *id);
/* Starts following a tab's events. */
void tab_watch(struct browser *browser, struct tab *tab);
void guard_navigation(struct browser *browser, const char *session);
