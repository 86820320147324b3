#include "tools/control/browser/inspect/aftermath.h"

#include "base/system/clock.h"
#include "base/text/text.h"
#include "owner/grants.h"
#include "tools/control/browser/inspect/console.h"
#include "tools/control/browser/inspect/network.h"
#include "tools/control/scope.h"

#define REQUESTS_TIMEOUT_MS 2000
#define STREAM_GRACE_MS 50 /* an answer that has begun may never end */
#define BLANK_TIMEOUT_MS 500
#define MAX_TOLD 5
#define MAX_TOLD_BYTES 1000
#define MAX_DESCRIBED 50

static bool is_caused(const struct task *task, const struct log_entry *entry)
{
    return task->browser->acting && entry->action == task->browser->actions &&
           entry->tab == task->tab->number && !entry->routine;
}

/* An app goes on when its calls are answered, and when the code that it loads on demand has come. */
static bool is_open(const struct task *task, const struct log_entry *request)
{
    return is_caused(task, request) && request->load == task->tab->load && !request->finished &&
           (request_is_call(request) || equal(request->type, "Script"));
}

/* A body that the page never reads is slow to count as finished, so one of a known length is not waited for.
 */
static bool is_awaited(const struct task *task, const struct log_entry *request)
{
    return is_open(task, request) &&
           (!request->answered_ms ||
            (request->streams && clock_steady_ms() < request->answered_ms + STREAM_GRACE_MS));
}

static size_t count_requests(struct task *task, bool (*counts)(const struct task *, const struct log_entry *))
{
    size_t count = 0;
    LOG_EACH_BACKWARD (request, &task->browser->network) {
        if (request->action != task->browser->actions)
            break;
        count += counts(task, request);
    }
    return count;
}

static void look_again(struct task *task)
{
    bool has_frames = (task->frames.count && !task->browser->seen.navigated) || frames_list(task, NULL);
    if (has_frames && frame_in_reach(task, task->frames.items))
        frame_run(task, task->frames.items, "breathe", NULL, NULL);
}

bool aftermath_await_requests(struct task *task)
{
    bool waited = false;
    if (!task->requests_deadline_ms)
        task->requests_deadline_ms = clock_steady_ms() + REQUESTS_TIMEOUT_MS;
    while (count_requests(task, is_awaited) && task_pause(task, task->requests_deadline_ms))
        waited = true;
    /* The page now has its answers, and may draw, fail or ask for more. */
    for (size_t open = SIZE_MAX; waited && !task->tab->loading && count_requests(task, is_open) < open;) {
        open = count_requests(task, is_open);
        look_again(task);
    }
    return waited;
}

static bool sent_anything(struct task *task)
{
    LOG_EACH_BACKWARD (request, &task->browser->network)
        if (is_caused(task, request) && request_is_call(request))
            return true;
    return false;
}

void aftermath_report_page(struct task *task)
{
    const struct glance *glance = &task->glance;
    const struct happenings *seen = &task->browser->seen;
    if (*task->tab->dialog || task->tab->loading || task->tab->crashed ||
        !starts_with(task->tab->origin, "http"))
        return;
    if (glance->submitted && !seen->navigated) {
        const struct json *fields = frame_run(task, glance->submitted, "blockingFields",
                                              FIELDS(FLAG("sent", sent_anything(task))), NULL);
        if (json_count(fields))
            json_set(task->output, "submit_blocked", fields);
    }
    if (glance->blank_at_first && !seen->navigated)
        return;
    if (glance->command_id != task->browser->cdp.last_id)
        look_again(task);
    /* An app is blank for a moment before it first draws. */
    for (int64_t deadline_ms = clock_steady_ms() + BLANK_TIMEOUT_MS;
         glance->blank && task_pause(task, deadline_ms);)
        look_again(task);
    if (glance->blank)
        json_set_bool(task->output, "page_blank", true);
}

/* A grant to click is not by itself one to read the console. */
static bool may_tell(const struct task *task, const char *verb, const struct log_entry *entry)
{
    JSON_EACH (grant, task->permit->grants)
        if (grant_names(grant, verb) && scope_has_sense(grant, verb) &&
            scope_holds(grant, at_origin(entry->origin)))
            return true;
    return false;
}

static void tell(struct task *task, const char *key, const struct listing *listing, const char *verb)
{
    struct strings texts = listing_texts(listing, NULL);
    if (!texts.count)
        return;
    struct json *told = json_set_array(task->output, key);
    for (size_t i = 0; i < MIN(texts.count, MAX_TOLD); i++)
        json_push_cstr(told, text_shorten(task->arena, str_of(texts.items[i]), MAX_TOLD_BYTES));
    if (texts.count > MAX_TOLD)
        json_push_cstr(told, format(task->arena, "and more; see %s", verb));
}

/* Whether the entry is a failure that is yet to be told. It counts as told from now on. */
static bool take_news(struct task *task, const char *verb, struct log_entry *entry)
{
    bool is_current =
        entry->tab == task->tab->number && (entry->load == task->tab->load || is_caused(task, entry));
    if (!entry->failed || entry->reported || entry->routine || !is_current || !may_tell(task, verb, entry))
        return false;
    entry->reported = true;
    return true;
}

void aftermath_report_errors(struct task *task)
{
    struct arena *arena = task->arena;
    struct listing errors = { arena, { arena } }, failed = errors, pending = errors, earlier = errors;
    struct messages caused = { 0 }, others = { 0 };
    LOG_EACH (entry, &task->browser->console) {
        struct messages *messages = is_caused(task, entry) ? &caused : &others;
        if (take_news(task, "browser.console", entry) && messages->count < MAX_DESCRIBED)
            VEC_PUSH(arena, messages, log_copy(arena, entry));
    }
    console_list(task, &caused, &errors);
    console_list(task, &others, &earlier);
    LOG_EACH (request, &task->browser->network)
        if (take_news(task, "browser.network", request))
            network_list(is_caused(task, request) ? &failed : &earlier, request);
        else if (is_awaited(task, request) && !request->answered_ms &&
                 may_tell(task, "browser.network", request))
            network_list(&pending, request);
    tell(task, "errors", &errors, "console");
    tell(task, "failed_requests", &failed, "network");
    tell(task, "pending_requests", &pending, "network");
    tell(task, "since_last_call", &earlier, "console and network");
}
