#include <inttypes.h>

#include "base/clock.h"
#include "base/text.h"
#include "ledger/log.h"
#include "ledger/reader.h"

#define SHOWN_SUBJECT_BYTES 160

static void show_entry(const struct json *entry, const char *local_time, struct screen *screen)
{
    struct arena *arena = screen->text.arena;
    const char *word = json_get_or(entry, "decision", json_get_or(entry, "status", ""));
    const char *verb = json_get_or(entry, "verb", "");
    screen_add(screen, STYLE_DIM, "  %s  %.10s  ", local_time, json_get_or(entry, "receipt_id", ""));
    screen_add(screen, style_of(word), "%-5s  ", word);
    screen_add(screen, STYLE_DIM, "%-6s ", starts_with(verb, "host.") ? verb + strlen("host.") : verb);
    screen_add(screen, STYLE_PLAIN, "%s",
               text_shorten(arena, json_get_str(entry, "subject"), SHOWN_SUBJECT_BYTES));
    if (json_get_int(entry, "exit_code", 0))
        screen_add(screen, STYLE_WARN, "  exit %" PRId64, json_get_int(entry, "exit_code", 0));
    else if (equal(json_get_cstr(entry, "outcome"), "ERROR"))
        screen_add(screen, STYLE_WARN, "  failed");
    if (json_count(json_get(entry, "rules")))
        screen_add(screen, STYLE_DIM, "  [%s]",
                   list_join(arena, json_to_strings(arena, json_get(entry, "rules")).items, ", "));
    screen_break(screen);
}

void log_show(const struct json *result, struct screen *screen)
{
    struct arena *arena = screen->text.arena;
    const char *last_heading = NULL;
    if (json_get(result, "resourceSpans")) {
        screen_block(screen, 0, json_dump(arena, result, JSON_COMPACT));
        return;
    }
    JSON_EACH (entry, json_get(result, "entries")) {
        const char *local = time_to_local(arena, receipt_time_ms(entry)),
                   *session = json_get_or(entry, "session_id", "");
        const char *heading = format(arena, "session %s  %.10s", session, local);
        if (json_get_true(result, "live")) {
            screen_add(screen, STYLE_ACCENT, "%.8s", session);
        } else if (!equal(heading, last_heading)) {
            if (last_heading)
                screen_break(screen);
            screen_add(screen, STYLE_ACCENT, "%s", last_heading = heading);
            screen_line(screen, STYLE_DIM, "  %s  %s", json_get_or(entry, "host", "telos"),
                        json_get_or(entry, "cwd", ""));
        }
        show_entry(entry, str_from(str_of(local), strlen("2027-01-02 ")).ptr, screen);
    }
    if (!json_count(json_get(result, "entries")))
        screen_line(screen, STYLE_DIM, "No receipts match.");
    if (json_get_true(result, "truncated"))
        screen_line(screen, STYLE_DIM, "There is more: add --skip %" PRId64 ".",
                    json_get_int(result, "next_skip", 0));
}
