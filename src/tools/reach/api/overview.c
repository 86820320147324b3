/* `reach doctor` and `reach menu`. They read the environment and the ledger, and ask no service. */
#include "base/map.h"
#include "base/system/clock.h"
#include "base/system/path.h"
#include "ledger/body.h"
#include "ledger/reader.h"
#include "tools/reach/api/channels.h"
#include "tools/reach/handlers.h"
#include "tools/reach/net/identity.h"

#define MAX_RECENT 20
#define MAX_RECEIPTS_READ 500

static const char *status_of(struct arena *arena, const struct channel *channel)
{
    return channel->needs_person                   ? "user-present only"
           : channel_missing(arena, channel).count ? "needs credentials"
                                                   : "ready";
}

static void describe_channel(struct json *entry, const struct channel *channel)
{
    struct arena *arena = entry->arena;
    json_set_cstr(entry, "id", channel->id);
    json_set_cstr(entry, "name", channel->name);
    json_set_cstr(entry, "status", status_of(arena, channel));
    json_set(entry, "missing", json_new_list(arena, channel_missing(arena, channel).items));
    json_set_cstr(entry, "auth",
                  channel->needs    ? channel->needs
                  : channel->secret ? format(arena, "optional %s", channel->secret)
                                    : "none");
    json_set_cstr(entry, "cost", channel->cost ? channel->cost : "free");
    json_set_cstr(entry, "covers", channel->covers);
    json_set_cstr(entry, "leaves_out", channel->leaves_out);
}

bool reach_doctor_run(struct call *call, struct err *err)
{
    struct policy policy;
    if (!policy_load(call->arena, call_project_root(call), &policy, err))
        return false;
    json_set_cstr(call->result, "checked_on", time_to_iso(call->arena, clock_now_ms()));
    json_set_cstr(call->result, "user_agent", reach_user_agent(call->arena, &policy));
    json_set_bool(call->result, "reads_pdf", path_find_program(call->arena, "pdftotext"));
    struct json *summary = json_set_object(call->result, "summary"),
                *list = json_set_array(call->result, "channels");
    struct json *ready = json_new_array(call->arena);
    for (const struct channel *channel = channels; channel->id; channel++) {
        describe_channel(json_push_object(list), channel);
        if (equal(status_of(call->arena, channel), "ready"))
            json_push_cstr(ready, channel->id);
    }
    json_set_size(summary, "ready", json_count(ready));
    json_set_size(summary, "total", json_count(list));
    json_set(summary, "ready_ids", ready);
    return true;
}

static void add_verb(struct json *verbs, const char *verb, const char *channel, const char *does)
{
    struct strings missing = channel_missing(verbs->arena, channel_find(channel));
    struct json *entry = json_push_object(verbs);
    json_set_cstr(entry, "verb", verb);
    json_set_cstr(entry, "channel", channel);
    json_set_cstr(entry, "does", does);
    json_set_bool(entry, "available", !missing.count);
    if (missing.count)
        json_set_cstr(entry, "why",
                      format(verbs->arena, "needs %s", list_join(verbs->arena, missing.items, ", ")));
}

static void add_recent(struct call *call, struct json *urls)
{
    AUTO(reader_close) struct reader reader = { .fd = -1 };
    struct map seen = { call->arena };
    if (!reader_open(&reader, call->session, NULL))
        return;
    reader.offset = reader.size;
    reader.query.module = "reach";
    const struct json *receipt = NULL;
    for (int i = 0;
         i < MAX_RECEIPTS_READ && json_count(urls) < MAX_RECENT && (receipt = reader_previous(&reader));
         i++) {
        struct json *body = NULL;
        int64_t status = json_get_int(receipt, "http_status", 0);
        if ((status != 200 && status != 304) || !receipt_body(call->arena, receipt, &body, NULL))
            continue;
        const char *url = json_get_cstr(body, "url");
        if (url && !ends_with(url, "/robots.txt") && map_add(&seen, str_of(url)))
            json_push_cstr(urls, url);
    }
}

bool reach_menu_run(struct call *call, struct err *err)
{
    (void)err;
    struct json *verbs = json_set_array(call->result, "verbs");
    add_verb(verbs, "fetch <url>", "web", "One page, feed, sitemap or PDF.");
    add_verb(verbs, "site <url>", "web", "Several pages of a site.");
    for (const struct operation *operation = operations; operation->name; operation++) {
        const char *input = operation->input ? format(call->arena, " <%s>", operation->input) : "";
        add_verb(verbs, format(call->arena, "api %s %s%s", operation->channel, operation->name, input),
                 operation->channel, operation->does);
    }
    add_recent(call, json_set_array(call->result, "already_read"));
    return true;
}
