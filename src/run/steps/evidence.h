/* Citations: the receipt ids, in a run's own session, that a note or a verdict rests on. */
#pragma once

#include "contract/run.h"

#define SUMMARY_MAX_BYTES (4 * KIB)

/* Fails on an id that is repeated or not this run's. *observed: whether Telos itself saw one of them. */
MUST_USE bool evidence_resolve(const struct run *run, const struct strings *ids, bool *observed,
                               struct err *err);

/* The run's latest checks, notes and allowed actions, newest first, as [{id, origin, subject}]. */
struct json *evidence_recent(const struct run *run);

/* A record holds short decisions, not transcripts. */
MUST_USE bool check_short_text(const char *name, const char *text, size_t max_bytes, struct err *err);
