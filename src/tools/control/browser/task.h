/* One verb at work in the keeper: its tab, the frames in that, and the elements in those. */
#pragma once

#include "tools/control/browser/browser.h"
#include "tools/control/permit.h"

#define ACTION_TIMEOUT_MS 5000
#define SETTLE_TIMEOUT_MS 15000 /* for a page that an action began to load */
#define LOAD_TIMEOUT_MS 30000
#define HANDLES "telos" /* the group of Chrome's handles that each call lets go of */

struct frame {
    const char *session, *id, *parent_id, *url;
    /* From frame_enter on: our own script world, which the page cannot see, and what it reports. */
    int64_t context;
    const char *origin, *title;
    bool is_protected;
    const char *document; /* Chrome's handle for it, once frame_document has asked */
};

struct element {
    struct frame *frame;
    const char *ref;
    const struct json *point; /* if it was named by X,Y: the pointer goes exactly there */
};

/* What our script says of the page with each answer. */
struct glance {
    int64_t command_id; /* it is stale once Chrome has had another command, or time has passed */
    bool blank, blank_at_first;
    struct frame *submitted; /* where the action tried to submit a form, or NULL */
};

struct task {
    struct browser *browser;
    struct permit *permit;
    struct call *call;
    struct arena *arena;
    struct json *output;
    struct tab *tab;
    VEC(struct frame) frames; /* the main frame first */
    struct glance glance;
    int64_t requests_deadline_ms;     /* from the first wait for the action's requests on */
    bool at_password, opens_password; /* the target is a password field; the grant allows that */
    struct map source_maps;           /* by the script's address; see source_map.h */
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
/* Admits a setting of Telos's own browser, which may come before any page, and gives the task a tab. */
MUST_USE bool task_admit_setting(struct task *task, struct err *err);
/* After an action: waits for the requests and the page that it began, and reports where things stand. */
MUST_USE bool task_settle(struct task *task, struct err *err);
/* Makes `text` the verb's answer, or the part of it that the call asks for. */
void task_answer(struct task *task, struct str text);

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
/* The page's own world, in which its variables are; or 0. */
int64_t main_context(const struct browser *browser, const struct frame *frame);
/* Chrome's handle for the document, in the page's own world if there is one. */
const char *frame_document(struct task *task, struct frame *frame);
/* Chrome's handle for an element. */
const char *element_handle(struct task *task, struct element element, struct err *err);
/* The frame inside an iframe element, or NULL. */
struct frame *element_content(struct task *task, struct element element);
/* The iframe element around a frame. */
MUST_USE bool frame_owner(struct task *task, struct frame *frame, struct element *owner, struct err *err);

/* listeners.c */
void frame_find_listeners(struct task *task, struct frame *frame);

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

/* password.c. Lets the verb work in a password field if the grant allows it, and hides what it enters. */
MUST_USE bool password_open(struct task *task, struct element element, struct err *err);
/* permit_dispatch, whose receipt is then without the passwords that were filled in. */
MUST_USE bool task_dispatch(struct task *task, struct err *err);
/* Takes the passwords that were filled in out of all that the verb says. */
void passwords_hide(struct task *task, struct err *err);

/* The verbs. Each passes task_dispatch before it changes or reveals anything. */
typedef bool browser_verb(struct task *task, struct err *err);
browser_verb verb_tabs, verb_closetab, verb_navigate, verb_back, verb_reload, verb_dialog, verb_attach;
browser_verb verb_snapshot, verb_text, verb_screenshot, verb_wait, verb_evidence;
browser_verb verb_console, verb_network, verb_request, verb_eval, verb_apifetch;
browser_verb verb_click, verb_hover, verb_drag, verb_scroll, verb_download;
browser_verb verb_fill, verb_focus, verb_type, verb_press, verb_select, verb_upload;
browser_verb verb_emulate, verb_mock, verb_login, verb_run, verb_form;

/* navigate.c. Opens a tab if the task has none. */
MUST_USE bool tab_ensure(struct task *task, struct err *err);
MUST_USE bool tab_load(struct task *task, const char *url, struct err *err);
/* pointer.c */
MUST_USE bool element_click(struct task *task, struct element element, struct err *err);
/* emulate.c. Says what does not fit, while a screen is emulated. */
void report_layout(struct task *task);
/* screenshot.c. A PNG in base64 of the element, or of the page if that has no ref. Blanks `secrets`. */
const char *screenshot_take(struct task *task, struct element element, struct json *secrets, struct err *err);

MUST_USE bool snapshot_render(struct task *task, struct element root, struct str *text, struct err *err);

/* keeper.c: gates, runs and records one verb. `approval` is that of the workflow around it, or NULL. */
MUST_USE bool keeper_perform(struct browser *browser, struct call *call, const char *name,
                             const struct permit *approval, struct err *err);
int keeper_main(void);
