/* The latest console messages or requests of all tabs, in bounded memory. */
#pragma once

#include "formats/json.h"

#define LOG_ENTRIES 2000
#define MAX_LOG_TEXT_BYTES (4 * KIB)
#define MAX_DETAIL_BYTES (64 * KIB)

struct log_entry {
    size_t number;     /* from 1 */
    int64_t tab, load; /* the tab's number and its count of documents */
    int64_t action;    /* the one that was under way, or 0 */
    const char *session, *origin;
    const char *outcome; /* a message's level; a request's status, error or "pending" */
    const char *text;
    struct str detail; /* Chrome's own account as JSON, unless that was too long */
    bool routine;      /* the page keeps doing this by itself */
    bool failed, reported;

    /* Of a request only. */
    const char *id, *loader, *type;
    struct str sent_headers, received_headers;
    int64_t answered_ms;
    bool streams; /* its answer has no stated length */
    bool finished, mocked, redirected;
};

/*
 * Entries are a ring, and their text is in one of two arenas that take turns. Any command to Chrome may
 * bring events that overwrite an entry, so whoever sends one works on a log_copy.
 */
struct log {
    struct log_entry entries[LOG_ENTRIES];
    size_t count;
    struct arena memory[2];
};

/* Numbered from 1. NULL if there is none, or no longer. */
struct log_entry *log_at(struct log *log, size_t number);

#define LOG_EACH(entry, log)                                                                              \
    for (struct log_entry *entry = log_at(log, (log)->count - MIN((log)->count, LOG_ENTRIES) + 1); entry; \
         entry = log_at(log, entry->number + 1))
#define LOG_EACH_BACKWARD(entry, log) \
    for (struct log_entry *entry = log_at(log, (log)->count); entry; entry = log_at(log, entry->number - 1))

struct event;
struct log_entry *log_record(const struct event *event, struct log *log, const char *origin,
                             const char *outcome, const char *text);
/* Copies that last as long as any entry that is now in the log. */
const char *log_keep(struct log *log, const char *text);
struct str log_keep_json(struct log *log, struct arena *scratch, const struct json *value);

struct log_entry log_copy(struct arena *arena, const struct log_entry *entry);
/* What log_keep_json kept, or NULL. */
struct json *log_json(struct arena *arena, struct str kept);
