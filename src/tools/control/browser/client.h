/* The side of bin/telos: it hands a browser verb to this client's keeper, and starts one if need be. */
#pragma once

#include "tools/control/permit.h"

/* A keeper's standard input is its client's lifeline, if that has one. */
#define KEEPER_LISTENER_FD 3

/* `name` is without "browser.". Fills the call's result. */
MUST_USE bool browser_request(struct call *call, const char *name, struct err *err);
/* `page_origin` is that of the current tab, or NULL. */
MUST_USE bool browser_permit_begin(struct call *call, const char *name, const char *page_origin,
                                   struct permit *permit, struct err *err);

bool browser_verb_run(struct call *call, struct err *err);
bool browser_synonym_run(struct call *call, struct err *err);
