#include "base/system/clock.h"

#include <inttypes.h>
#include <time.h>

static int64_t read_clock_us(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

int64_t clock_now_us(void)
{
    return read_clock_us(CLOCK_REALTIME);
}

int64_t clock_now_ms(void)
{
    return clock_now_us() / 1000;
}

int64_t clock_steady_ms(void)
{
    return read_clock_us(CLOCK_MONOTONIC) / 1000;
}

void clock_sleep_us(int64_t microseconds)
{
    nanosleep(&(struct timespec){ microseconds / 1000000, microseconds % 1000000 * 1000 }, NULL);
}

/* The calendar is computed here because gmtime and timegm first load the zone file, on every hook call. */
static int64_t days_since_1970(int64_t year, int64_t month, int64_t day)
{
    /* Years start in March, so that the leap day comes last; 400 are added to keep them positive. */
    year += 400 - (month <= 2);
    int64_t day_of_year = (153 * ((month + 9) % 12) + 2) / 5 + day - 1;
    return year * 365 + year / 4 - year / 100 + year / 400 + day_of_year - 719468 - 146097;
}

char *time_to_iso(struct arena *arena, int64_t time_ms)
{
    time_ms = MIN(MAX(time_ms, days_since_1970(0, 1, 1) * DAY_MS), days_since_1970(10000, 1, 1) * DAY_MS - 1);
    int64_t of_day = (time_ms % DAY_MS + DAY_MS) % DAY_MS, days = (time_ms - of_day) / DAY_MS;
    int year = 1971 + (int)(days * 400 / 146097), month = 12;
    while (days_since_1970(year, 1, 1) > days)
        year--;
    while (days_since_1970(year, month, 1) > days)
        month--;
    int day = (int)(days - days_since_1970(year, month, 1)) + 1, ms = (int)of_day;
    return format(arena, "%04d-%02d-%02dT%02d:%02d:%02d.%03dZ", year, month, day, ms / 3600000,
                  ms / 60000 % 60, ms / 1000 % 60, ms % 1000);
}

char *time_to_local(struct arena *arena, int64_t time_ms)
{
    time_t seconds = time_ms / SECOND_MS;
    struct tm local;
    char text[64];
    size_t len = localtime_r(&seconds, &local) ? strftime(text, sizeof text, "%Y-%m-%d %H:%M:%S", &local) : 0;
    return str_dup(arena, (struct str){ text, len });
}

static bool take_field(struct str *text, size_t digits, int64_t max, int64_t *out)
{
    if (text->len < digits || !is_digit(*text->ptr) || !str_to_int(str_slice(*text, 0, digits), out) ||
        *out > max)
        return false;
    *text = str_from(*text, digits);
    return true;
}

static bool take_one_of(struct str *text, const char *set)
{
    return text->len && is_one_of(*text->ptr, set) && str_skip(text, str_slice(*text, 0, 1));
}

static bool take_time_of_day(struct str *text, int64_t *ms)
{
    int64_t hour = 0, minute = 0, second = 0, digit = 0;
    if (!take_field(text, 2, 23, &hour) || !take_one_of(text, ":") || !take_field(text, 2, 59, &minute) ||
        (take_one_of(text, ":") && !take_field(text, 2, 60, &second)))
        return false;
    *ms = hour * HOUR_MS + minute * MINUTE_MS + second * SECOND_MS;
    if (take_one_of(text, ".,"))
        for (int64_t scale = 100; take_field(text, 1, 9, &digit); scale /= 10)
            *ms += digit * scale;

    take_one_of(text, " ");
    int64_t sign = str_starts(*text, STR("-")) ? -1 : 1, zone_hour = 0, zone_minute = 0;
    if (take_one_of(text, "Zz") || !take_one_of(text, "+-"))
        return true;
    if (!take_field(text, 2, 23, &zone_hour) ||
        ((take_one_of(text, ":") || text->len) && !take_field(text, 2, 59, &zone_minute)))
        return false;
    *ms -= sign * (zone_hour * HOUR_MS + zone_minute * MINUTE_MS);
    return true;
}

bool time_from_iso(struct str text, int64_t *time_ms)
{
    int64_t year = 0, month = 0, day = 0, ms = 0;
    text = str_trim(text);
    if (!take_field(&text, 4, 9999, &year) || !take_one_of(&text, "-") || !take_field(&text, 2, 12, &month) ||
        !take_one_of(&text, "-") || !take_field(&text, 2, 31, &day) || !month || !day)
        return false;
    int64_t days = days_since_1970(year, month, day);
    if (days >= days_since_1970(year + month / 12, month % 12 + 1, 1) ||
        (take_one_of(&text, "Tt ") && !take_time_of_day(&text, &ms)) || text.len)
        return false;
    *time_ms = days * DAY_MS + ms;
    return true;
}

static const struct {
    const char *plural;
    int64_t ms;
} units[] = {
    { "seconds", SECOND_MS }, { "minutes", MINUTE_MS }, { "hours", HOUR_MS },
    { "days", DAY_MS },       { "weeks", 7 * DAY_MS },
};

bool duration_from_text(struct str text, int64_t *duration_ms)
{
    size_t digits = 0;
    while (digits < text.len && is_digit(text.ptr[digits]))
        digits++;
    int64_t amount = 0;
    if (!str_to_int(str_slice(text, 0, digits), &amount) || amount > 1000000000)
        return false;
    for (size_t i = 0; i < ARRAY_SIZE(units); i++)
        if (str_starts_nocase(str_of(units[i].plural), str_trim(str_from(text, digits)))) {
            *duration_ms = amount * units[i].ms;
            return true;
        }
    return false;
}

char *duration_to_text(struct arena *arena, int64_t duration_ms)
{
    size_t unit = 3;
    while (unit && duration_ms < 2 * units[unit].ms && (duration_ms % units[unit].ms || !duration_ms))
        unit--;
    return format(arena, "%" PRId64 "%c", (duration_ms + units[unit].ms / 2) / units[unit].ms,
                  *units[unit].plural);
}

bool time_from_text(struct str text, int64_t *time_ms)
{
    int64_t ago_ms = 0;
    if (!duration_from_text(text, &ago_ms))
        return time_from_iso(text, time_ms);
    *time_ms = clock_now_ms() - ago_ms;
    return true;
}
