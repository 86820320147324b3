#include "base/text/text.h"
#include "tools/control/browser/events.h"

#define ROUTINE_ENTRIES 50
#define ROUTINE_REPEATS 3

struct log_entry *log_at(struct log *log, size_t number)
{
    bool kept = number && number <= log->count && log->count - number < LOG_ENTRIES;
    return kept ? &log->entries[(number - 1) % LOG_ENTRIES] : NULL;
}

static struct arena *newer_memory(struct log *log)
{
    return &log->memory[(log->count - 1) / LOG_ENTRIES % 2];
}

const char *log_keep(struct log *log, const char *text)
{
    return str_dup(newer_memory(log), str_of(text));
}

struct str log_keep_json(struct log *log, struct arena *scratch, const struct json *value)
{
    struct str text = json_dump(scratch, value, JSON_COMPACT);
    return str_of(text.len <= MAX_DETAIL_BYTES ? log_keep(log, text.ptr) : NULL);
}

struct json *log_json(struct arena *arena, struct str kept)
{
    struct json *value = NULL;
    return kept.len && json_parse(arena, kept, &value, NULL) ? value : NULL;
}

static bool alike_but_for_numbers(const char *one, const char *other)
{
    for (;; one++, other++) {
        one += strspn(one, "0123456789");
        other += strspn(other, "0123456789");
        if (*one != *other || !*one)
            return *one == *other;
    }
}

/* What a page keeps doing by itself, such as polling, is no effect of a click. */
static bool is_routine(struct log *log, const struct log_entry *entry)
{
    size_t repeats = 0;
    for (size_t age = 1; age < MIN(log->count, ROUTINE_ENTRIES); age++) {
        const struct log_entry *earlier = log_at(log, entry->number - age);
        repeats += !earlier->action && earlier->tab == entry->tab && earlier->load == entry->load &&
                   alike_but_for_numbers(earlier->text, entry->text);
    }
    return repeats >= ROUTINE_REPEATS;
}

struct log_entry *log_record(const struct event *event, struct log *log, const char *origin,
                             const char *outcome, const char *text)
{
    const struct browser *browser = event->browser;
    if (log->count++ % LOG_ENTRIES == 0)
        arena_release(newer_memory(log));
    struct str safe = without_secrets(browser, event->arena, str_of(text));
    struct log_entry *entry = log_at(log, log->count);
    *entry =
        (struct log_entry){ .number = log->count,
                            .tab = event->tab->number,
                            .load = event->tab->load,
                            .action = browser->acting ? browser->actions : 0,
                            .session = log_keep(log, event->session),
                            .origin = log_keep(log, origin),
                            .outcome = log_keep(log, outcome),
                            .text = log_keep(log, text_shorten(event->arena, safe, MAX_LOG_TEXT_BYTES)) };
    entry->routine = is_routine(log, entry);
    return entry;
}

struct log_entry log_copy(struct arena *arena, const struct log_entry *entry)
{
    struct log_entry copy = *entry;
    const char **texts[] = { &copy.session, &copy.origin, &copy.outcome, &copy.text,
                             &copy.id,      &copy.loader, &copy.type };
    for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
        *texts[i] = str_dup(arena, str_of(*texts[i]));
    struct str *documents[] = { &copy.detail, &copy.sent_headers, &copy.received_headers };
    for (size_t i = 0; i < ARRAY_SIZE(documents); i++)
        documents[i]->ptr = str_dup(arena, *documents[i]);
    return copy;
}
