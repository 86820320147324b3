#include "tools/control/browser/inspect/listing.h"

bool listing_includes(struct task *task, const struct log_entry *entry)
{
    return entry->tab == task->tab->number &&
           (entry->load == task->tab->load || arg_flag(task->call, "earlier")) &&
           permit_reaches(task->permit, at_origin(entry->origin));
}

void listing_add(struct listing *listing, struct listed item)
{
    struct map_entry *entry = map_entry(&listing->items, str_of(item.key));
    struct listed *first = entry->value;
    if (!first) {
        first = entry->value = ARENA_NEW(listing->arena, struct listed);
        *first = item;
    }
    first->rest = item.rest;
    first->count++;
}

struct strings listing_texts(const struct listing *listing, const char *wanted)
{
    struct arena *arena = listing->arena;
    struct strings texts = { 0 };
    const char *needle = str_lower(arena, str_of(wanted));
    VEC_EACH (entry, &listing->items.entries) {
        const struct listed *item = entry->value;
        const char *count = item->count > 1 ? format(arena, " (%zu times)", item->count) : "";
        const char *text = format(arena, "%s%s%s", item->line, count, item->rest);
        if (strstr(str_lower(arena, str_of(text)), needle))
            strings_add(arena, &texts, text);
    }
    return texts;
}

void listing_answer(struct task *task, const struct listing *listing, const struct log *log, const char *note)
{
    struct strings texts = listing_texts(listing, arg_text(task->call, "find"));
    struct buf out = { task->arena };
    if (log->count > LOG_ENTRIES)
        buf_printf(&out, "(only the browser's last %d entries are kept)\n", LOG_ENTRIES);
    LIST_EACH (text, texts.items)
        buf_printf(&out, "%s\n", text);
    if (note)
        buf_printf(&out, "(%s)\n", note);
    else if (!texts.count)
        buf_puts(&out, "(none)\n");
    task_answer(task, buf_str(&out));
}
