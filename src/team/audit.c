/* `telos team audit`: segments are read from the latest back, until none can hold a newer receipt than those
 * found. */
#include "base/system/clock.h"
#include "team/commands.h"
#include "team/store.h"

struct audit {
    struct call *call;
    const char *since, *until; /* ISO times, which sort as text */
    struct json *entries;
    size_t limit;
    bool more_to_read;
};

static int compare_newest(const void *left, const void *right)
{
    const struct json *a = ((const struct json_member *)left)->value,
                      *b = ((const struct json_member *)right)->value;
    int order = str_compare(json_get_str(b, "ts"), json_get_str(a, "ts"));
    int64_t first = json_get_int(a, "seq", 0), second = json_get_int(b, "seq", 0);
    return order ? order : (second > first) - (second < first);
}

static void read_segment(void *context, const char *const *cells)
{
    struct audit *audit = context;
    const char *decision = arg_text(audit->call, "decision");
    AUTO(arena_release) struct arena scratch = { 0 };
    const char *latest = time_to_iso(&scratch, strtoll(cells[2], NULL, 10));
    audit->more_to_read = strcmp(latest, audit->since) >= 0;
    if (!audit->more_to_read)
        return;
    for (struct str rest = str_of(cells[1]), line; str_next_line(&rest, &line); arena_reset(&scratch)) {
        struct json *receipt = NULL;
        const char *time = json_parse(&scratch, line, &receipt, NULL) ? json_get_cstr(receipt, "ts") : NULL;
        if (time && strcmp(time, audit->since) >= 0 && strcmp(time, audit->until) < 0 &&
            (!decision || equal(json_get_cstr(receipt, "decision"), decision)))
            json_set_cstr(json_push(audit->entries, json_copy(audit->call->arena, receipt)), "machine",
                          cells[0]);
    }
    VEC_SORT(audit->entries, compare_newest);
    if (audit->entries->count > audit->limit) {
        audit->entries->count = audit->limit + 1;
        audit->since = json_get_cstr(json_at(audit->entries, audit->limit), "ts");
    }
}

bool team_audit_run(struct call *call, struct err *err)
{
    struct arena *arena = call->arena;
    AUTO(store_disconnect) struct pg_conn *store = NULL;
    int64_t since_ms = 0, until_ms = clock_now_ms() + DAY_MS;
    if (!arg_time(call, "since", &since_ms, err) || !arg_time(call, "until", &until_ms, err) ||
        !store_connect(call, &store, err))
        return false;
    struct audit audit = { .call = call,
                           .since = time_to_iso(arena, since_ms),
                           .until = time_to_iso(arena, until_ms),
                           .entries = json_set_array(call->result, "entries"),
                           .limit = (size_t)arg_int(call, "limit"),
                           .more_to_read = true };
    if (!store_query(store, "BEGIN READ ONLY", NULL, NULL, NULL, err) ||
        !store_query(store,
                     "DECLARE newest CURSOR FOR SELECT machine, lines, (extract(epoch FROM latest) * "
                     "1000)::bigint FROM telos.segments "
                     "WHERE latest >= $1 AND earliest < $2 AND ($3::text IS NULL OR machine = $3) ORDER BY "
                     "latest DESC",
                     LIST(audit.since, audit.until, json_get_or(call->args, "machine", "")), NULL, NULL, err))
        return false;
    while (audit.more_to_read) {
        audit.more_to_read = false;
        if (!store_query(store, "FETCH 16 FROM newest", NULL, read_segment, &audit, err))
            return false;
    }
    json_set_bool(call->result, "truncated", audit.entries->count > audit.limit);
    audit.entries->count = MIN(audit.entries->count, audit.limit);
    return true;
}
