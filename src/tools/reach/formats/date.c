#include "tools/reach/formats/date.h"

#include "base/system/clock.h"

static const char *const zones[][2] = {
    { "-04:00", "edt" },     { "-05:00", "est cdt" },      { "-06:00", "cst mdt" },  { "-07:00", "mst pdt" },
    { "-08:00", "pst" },     { "+01:00", "cet bst west" }, { "+02:00", "cest eet" }, { "+03:00", "eest msk" },
    { "+09:00", "jst kst" }, { "+10:00", "aest" },         { "+11:00", "aedt" },
};

struct parts {
    int64_t year, month, day;
    const char *time, *zone;
    bool morning, afternoon;
};

static void read_name(struct arena *arena, struct str word, struct parts *parts)
{
    const char *const *months =
        LIST("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec");
    int month = list_index(months, str_lower(arena, str_slice(word, 0, 3)));
    if (month >= 0)
        parts->month = month + 1;
    parts->morning |= str_eq(word, STR("am"));
    parts->afternoon |= str_eq(word, STR("pm"));
    for (size_t i = 0; i < ARRAY_SIZE(zones) && !parts->zone; i++)
        if (among(str_dup(arena, word), zones[i][1]))
            parts->zone = zones[i][0];
}

static void read_word(struct arena *arena, struct str word, struct parts *parts)
{
    int64_t number = 0;
    if (word.len > 3 && !str_skip(&word, STR("gmt")))
        str_skip(&word, STR("utc"));
    if (is_one_of(word.ptr[0], "+-"))
        parts->zone =
            word.len == 5 ? format(arena, "%.3s:%.2s", word.ptr, word.ptr + 3) : str_dup(arena, word);
    else if (str_contains(word, STR(":")))
        parts->time = str_dup(arena, word);
    else if (!str_to_int(word, &number))
        read_name(arena, word, parts);
    else if (word.len <= 2 && !parts->day)
        parts->day = number;
    else
        parts->year = word.len > 2 ? number : number + (number < 50 ? 2000 : 1900);
}

static bool from_words(struct arena *arena, struct str text, int64_t *time_ms)
{
    struct parts parts = { .time = "00:00" };
    struct str rest = str_of(str_replace(arena, str_of(str_lower(arena, text)), STR(","), STR(" ")));
    for (struct str word; str_next_word(&rest, &word);)
        read_word(arena, word, &parts);
    const char *iso =
        format(arena, "%04lld-%02lld-%02lldT%s%s%s", (long long)parts.year, (long long)parts.month,
               (long long)parts.day, strcspn(parts.time, ":") == 1 ? "0" : "", parts.time,
               parts.zone ? parts.zone : "Z");
    if (!parts.year || !time_from_iso(str_of(iso), time_ms))
        return false;
    long hour = strtol(parts.time, NULL, 10);
    *time_ms += 12 * HOUR_MS * ((parts.afternoon && hour < 12) - (parts.morning && hour == 12));
    return true;
}

const char *feed_date(struct arena *arena, const char *text)
{
    int64_t time_ms = 0;
    if (!text || (!time_from_iso(str_of(text), &time_ms) && !from_words(arena, str_of(text), &time_ms)))
        return NULL;
    return str_replace(arena, str_of(time_to_iso(arena, time_ms)), STR(".000Z"), STR("Z"));
}
