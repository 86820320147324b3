#include "snapshot/forget.h"

#include "base/text/encoding.h"
#include "snapshot/collect.h"

struct forgetting {
    struct store *store;
    const char *session;
    bool everything;
    bool (*is_secret)(const char *path);
    struct map doomed, spared; /* by digest: a version of a secret file */
};

static void note(struct forgetting *forgetting, struct map *set, const char *path,
                 const struct version *version)
{
    if (version->kind != VERSION_FILE || map_find(set, BYTES(version->digest)) ||
        !forgetting->is_secret(path))
        return;
    struct version *kept = ARENA_NEW(set->arena, struct version);
    *kept = *version;
    map_entry(set, BYTES(kept->digest))->value = kept;
}

static bool is_sessions(const struct forgetting *forgetting, const struct recorded_call *call)
{
    return equal(call->session, forgetting->session) || equal(call->ledger_session, forgetting->session);
}

/* The part of the journal that the session spans. It is empty if the session never worked here. */
struct span {
    uint64_t first, end;
};

static struct span span_of(const struct forgetting *forgetting, const struct journal *journal)
{
    struct span span = { 0 };
    JOURNAL_EACH (position, journal, 0) {
        struct recorded_call call;
        if (!journal_call(journal, position, &call) || !is_sessions(forgetting, &call))
            continue;
        span.first = span.first ? span.first : position;
        span.end = MAX(span.end, MAX(call.status.end, position + 1));
    }
    return span;
}

static void find_secrets(struct forgetting *forgetting, struct history *history, struct span span)
{
    struct entries entries = index_below(&history->index, "/");
    VEC_EACH (entry, &entries)
        if (entry->version.origin < span.end)
            note(forgetting, &forgetting->doomed, entry->path, &entry->version);
    JOURNAL_EACH (position, &history->journal, 0) {
        struct change change;
        struct recorded_call call;
        if (!journal_change(&history->journal, position, &change))
            continue;
        if (journal_call(&history->journal, change.call, &call) && !is_sessions(forgetting, &call))
            note(forgetting, &forgetting->spared, change.path, &change.before);
        else if (position > span.first && change.before.origin < span.end)
            note(forgetting, &forgetting->doomed, change.path, &change.before);
    }
}

static bool erase_changes(const struct forgetting *forgetting, struct journal *journal, struct span span,
                          struct err *err)
{
    JOURNAL_EACH (position, journal, span.first) {
        struct change change;
        struct recorded_call call;
        bool is_change = journal_change(journal, position, &change);
        if (!journal_call(journal, is_change ? change.call : position, &call) ||
            !is_sessions(forgetting, &call))
            continue;
        call.status.flags |= CALL_FORGOTTEN;
        if (!journal_blank(journal, position, err) ||
            (!is_change && !journal_set_status(journal, &call, err)))
            return false;
    }
    return true;
}

static bool forget_in(struct forgetting *forgetting, struct history *history, struct err *err)
{
    struct span span = span_of(forgetting, &history->journal);
    if (!span.first)
        return true;
    find_secrets(forgetting, history, span);
    return !forgetting->everything || erase_changes(forgetting, &history->journal, span, err);
}

static bool note_removed(struct forgetting *forgetting, struct history *history, struct err *err)
{
    return history_note_removed(history, &forgetting->doomed, err);
}

static bool for_each_history(struct forgetting *forgetting,
                             bool (*step)(struct forgetting *, struct history *, struct err *),
                             struct err *err)
{
    struct strings keys = { 0 };
    if (!store_history_keys(forgetting->store, &keys, err))
        return false;
    LIST_EACH (key, keys.items) {
        struct history *history = NULL;
        if (!history_open(forgetting->store, key, NULL, &history, err)) {
            if (err->code == ERR_NOT_FOUND)
                continue;
            return false;
        }
        bool done = step(forgetting, history, err);
        history_close(history);
        if (!done)
            return false;
    }
    return true;
}

bool store_forget(struct store *store, const char *session, bool everything,
                  bool (*is_secret)(const char *path), struct err *err)
{
    struct forgetting forgetting = {
        store, session, everything, is_secret, { store->arena }, { store->arena }
    };
    struct collection collection;
    if (!for_each_history(&forgetting, forget_in, err))
        return false;
    if (forgetting.doomed.entries.count && !for_each_history(&forgetting, note_removed, err))
        return false;
    VEC_EACH (slot, &forgetting.doomed.entries)
        if (!map_find(&forgetting.spared, slot->key))
            objects_remove(&store->objects, slot->value);
    return !everything || store_collect(store, false, &collection, err);
}
