/* One verb at work in the keeper: its tab, the frames in that, and the elements in those. */
#pragma once

#include "control/browser/browser.h"
#include "control/permit.h"

#define ACTION_TIMEOUT_MS 5000
#define SETTLE_TIMEOUT_MS 15000 /* for a page that an action began to load */
#define LOAD_TIMEOUT_MS 30000

struct frame {
    const char *session, *id, *parent_id, *url;
    /* From frame_enter on: our own script world, which the page cannot see, and what it reports. */
    int64_t context;
    const char *origin, *title;
    bool is_protected;
};

struct element {
    struct frame *frame;
    const char *ref;
};

struct task {
    struct browser *browser;
    struct permit *permit;
    struct call *call;
    struct arena *arena;
    struct json *output;
    struct tab *tab;
    VEC(struct frame) frames; /* the main frame first */
};

/* task.c. A NULL result has filled `err`; a dialog that opens meanwhile gives that too. */
struct json *task_command(struct task *task, const char *session, const char *method,
                          const struct field *fields, struct err *err);
struct json *task_await(struct task *task, int64_t id, struct err *err);
/* Handles events for a moment. False once the deadline has passed, or the tab cannot go on. */
bool task_pause(struct task *task, int64_t deadline_ms);
/* The open tabs, each with number, url, title and id. */
struct json *task_tabs(struct task *task, struct err *err);
MUST_USE bool task_pick_tab(struct task *task, struct err *err);
/* Picks the tab, lists its frames, and passes the scope check on the main one. */
MUST_USE bool task_open_page(struct task *task, struct err *err);
/* After an action: waits for a page that it began to load, and reports where things stand. */
MUST_USE bool task_settle(struct task *task, struct err *err);

/* frame.c */
MUST_USE bool frames_list(struct task *task, struct err *err);
struct frame *frame_with_id(struct task *task, const char *id);
MUST_USE bool frame_enter(struct task *task, struct frame *frame, struct err *err);
bool frame_in_reach(struct task *task, struct frame *frame);
MUST_USE bool frame_cover(struct task *task, struct frame *frame, struct err *err);
/* Calls a function of page/verbs.js. What it throws as a refusal becomes the permit's. */
struct json *frame_run(struct task *task, struct frame *frame, const char *name, const struct field *fields,
                       struct err *err);
/* Shows our script the closed shadow roots, which it cannot find by itself. */
void frame_open_roots(struct task *task, struct frame *frame);
void element_open_roots(struct task *task, struct element element, int depth);
/* Chrome's handle for an element, or for the document if `ref` is NULL. */
const char *element_handle(struct task *task, struct element element, struct err *err);
/* The frame inside an iframe element, or NULL. */
struct frame *element_content(struct task *task, struct element element);
/* The iframe element around a frame. */
MUST_USE bool frame_owner(struct task *task, struct frame *frame, struct element *owner, struct err *err);

/* target.c. Both pass the scope check on the element's own frame, and name it in the permit. */
MUST_USE bool target_find(struct task *task, const char *target, struct element *element, struct err *err);
MUST_USE bool target_focused(struct task *task, struct element *element, struct err *err);
/* Refuses a secret field, and whatever else is never a target. */
MUST_USE bool target_check(struct task *task, struct element element, struct err *err);
/* The usual start of an action: open the page, find and check `target`, and dispatch. */
MUST_USE bool target_admit(struct task *task, struct element *element, struct err *err);
/* Calls a function of the page until it no longer answers with `wait`. */
struct json *target_when_ready(struct task *task, struct element element, const char *name,
                               const struct field *fields, struct err *err);

/* The verbs. Each passes permit_dispatch before it changes or reveals anything. */
typedef bool browser_verb(struct task *task, struct err *err);
browser_verb verb_tabs, verb_navigate, verb_back, verb_dialog, verb_attach, verb_eval,
    verb_apifetch;          /* navigate.c */
browser_verb verb_snapshot; /* snapshot.c */
browser_verb verb_text, verb_screenshot, verb_wait, verb_console, verb_network, verb_evidence; /* observe.c */
browser_verb verb_click, verb_hover, verb_drag, verb_scroll, verb_download;                    /* pointer.c */
browser_verb verb_fill, verb_focus, verb_type, verb_press, verb_select, verb_upload; /* keyboard.c */
browser_verb verb_run;                                                               /* workflow.c */

MUST_USE bool snapshot_render(struct task *task, struct element root, struct str *text, struct err *err);
/* In any letter case. NULL keeps every line. */
struct str lines_with(struct arena *arena, struct str text, const char *wanted);

/* keeper.c: gates, runs and records one verb. `approval` is that of the workflow around it, or NULL. */
MUST_USE bool keeper_perform(struct browser *browser, struct call *call, const char *name,
                             const struct permit *approval, struct err *err);
int keeper_main(void);
