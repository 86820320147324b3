#include "run/steps/evidence.h"

#include "base/map.h"
#include "base/text/text.h"
#include "ledger/body.h"
#include "ledger/reader.h"

#define MAX_CITATIONS 256
#define MAX_RECENT 12
#define SUBJECT_BYTES 100

/* A verification that ran nothing, a refused call and the run's own bookkeeping show nothing of the code. */
static bool is_observation(const struct json *receipt)
{
    if (equal(json_get_cstr(receipt, "verb"), "run.check"))
        return among(json_get_or(receipt, "reason", ""), "passed failed");
    return equal(json_get_cstr(receipt, "module"), "action") && json_get_true(receipt, "observes");
}

bool evidence_resolve(const struct run *run, const struct strings *ids, bool *observed, struct err *err)
{
    struct map cited = { run->arena };
    *observed = false;
    if (ids->count > MAX_CITATIONS)
        return fail(err, ERR_USAGE, "cite at most %d pieces of evidence", MAX_CITATIONS);
    LIST_EACH (id, ids->items)
        if (!map_add(&cited, str_of(id)))
            return fail(err, ERR_USAGE, "%s is cited twice", id);
    AUTO(reader_close) struct reader reader = { .fd = -1 };
    bool readable = ids->count && reader_open(&reader, run->session, NULL);
    for (const struct json *receipt; readable && (receipt = reader_next(&reader));) {
        struct map_entry *entry = map_find(&cited, json_get_str(receipt, "receipt_id"));
        if (!entry)
            continue;
        entry->value = entry;
        *observed = *observed || is_observation(receipt);
    }
    VEC_EACH (entry, &cited.entries)
        if (!entry->value)
            return fail(err, ERR_DENIED, "%s is not evidence of this run; 'telos run status' lists its ids",
                        entry->key.ptr);
    return true;
}

struct json *evidence_recent(const struct run *run)
{
    struct json *recent = json_new_array(run->arena);
    AUTO(reader_close) struct reader reader = { .fd = -1 };
    if (!reader_open(&reader, run->session, NULL))
        return recent;
    reader.offset = reader.size;
    for (const struct json *receipt; recent->count < MAX_RECENT && (receipt = reader_previous(&reader));) {
        struct json *body = NULL;
        if ((!is_observation(receipt) && !equal(json_get_cstr(receipt, "verb"), "run.note")) ||
            !receipt_body(&reader.arena, receipt, &body, NULL))
            continue;
        struct json *item = json_push_object(recent);
        json_set_cstr(item, "id", json_get_cstr(receipt, "receipt_id"));
        json_set_cstr(item, "origin", json_get_cstr(receipt, "origin"));
        json_set_cstr(item, "subject",
                      text_shorten(run->arena, json_get_str(body, "subject"), SUBJECT_BYTES));
    }
    return recent;
}

bool check_short_text(const char *name, const char *text, size_t max_bytes, struct err *err)
{
    if (!str_trim(str_of(text)).len)
        return fail(err, ERR_DENIED, "the %s is empty; say in a line what happened", name);
    return strlen(text) <= max_bytes ||
           fail(err, ERR_TOO_LARGE, "the %s is longer than %zu KiB; keep to the conclusion", name,
                max_bytes / KIB);
}
