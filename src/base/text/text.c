#include "base/text/text.h"

#include <inttypes.h>

#include "base/text/utf8.h"

static bool is_hidden(uint32_t point)
{
    bool control = point < 0x20 || (point >= 0x7f && point < 0xa0);
    bool direction = (point >= 0x2028 && point <= 0x202e) || (point >= 0x2066 && point <= 0x2069) ||
                     point == 0x200e || point == 0x200f || point == 0x61c;
    bool zero_width = point == 0x200b || point == 0xfeff || (point >= 0xe0000 && point <= 0xe007f);
    return control || direction || zero_width || is_surrogate(point);
}

void text_add_visible(struct buf *out, struct str text, const char *keep)
{
    while (text.len) {
        struct str before = text;
        uint32_t point = utf8_next(&text);
        if (point != UTF8_INVALID && (!is_hidden(point) || is_one_of(*before.ptr, keep)))
            buf_add(out, str_slice(before, 0, before.len - text.len));
        else if (point == '\n' || point == '\r' || point == '\t')
            buf_puts(out, point == '\n' ? "\\n" : point == '\r' ? "\\r" : "\\t");
        else if (point == UTF8_INVALID || point < 0x80)
            buf_printf(out, "\\x%02x", (unsigned char)*before.ptr);
        else
            buf_printf(out, "\\u%04" PRIx32, point);
    }
}

char *text_visible(struct arena *arena, struct str text)
{
    struct buf out = { arena };
    text_add_visible(&out, text, "");
    return buf_cstr(&out);
}

char *text_shorten(struct arena *arena, struct str text, size_t max_bytes)
{
    if (text.len <= max_bytes)
        return str_dup(arena, text);
    struct str start = utf8_prefix(text, max_bytes - MIN(max_bytes, strlen("…")));
    return format(arena, "%.*s…", STR_ARG(start));
}

const char *shell_quote(struct arena *arena, const char *word)
{
    bool plain = *word;
    for (const char *c = word; *c; c++)
        plain = plain && (is_alnum(*c) || is_one_of(*c, "_-+=.,/:@%"));
    return plain ? word : format(arena, "'%s'", str_replace(arena, str_of(word), STR("'"), STR("'\\''")));
}

char *shell_join(struct arena *arena, const char *const *argv)
{
    struct strings quoted = { 0 };
    LIST_EACH (word, argv)
        strings_add(arena, &quoted, shell_quote(arena, word));
    return list_join(arena, quoted.items, " ");
}

char *text_count(struct arena *arena, int64_t count, const char *noun)
{
    return format(arena, "%" PRId64 " %s%s", count, noun, count == 1 ? "" : "s");
}

static const char unit_letters[] = "KMGT";

char *text_bytes(struct arena *arena, uint64_t bytes)
{
    if (bytes < KIB)
        return format(arena, "%" PRIu64 " B", bytes);
    double amount = (double)bytes / 1024;
    const char *unit = unit_letters;
    for (; amount >= 1024 && unit[1]; unit++)
        amount /= 1024;
    return format(arena, "%.*f %ciB", amount != (double)(int64_t)amount, amount, *unit);
}

bool text_to_bytes(struct str text, int64_t *bytes)
{
    size_t digits = 0;
    while (digits < text.len && (is_digit(text.ptr[digits]) || text.ptr[digits] == '.'))
        digits++;
    double amount = 0, scale = 1;
    struct str unit = str_trim(str_from(text, digits));
    for (int i = 0; unit.len && unit_letters[i] && scale == 1; i++)
        if (to_lower(*unit.ptr) == to_lower(unit_letters[i])) {
            scale = (double)((int64_t)KIB << (10 * i));
            unit = str_from(unit, str_starts_nocase(str_from(unit, 1), STR("i")) ? 2 : 1);
        }
    if (!str_to_real(str_slice(text, 0, digits), &amount) || amount * scale > 1e18 ||
        (unit.len && !str_eq_nocase(unit, STR("b"))))
        return false;
    *bytes = (int64_t)(amount * scale);
    return true;
}

#define LONGEST_SUGGESTION 48

/* Edits from a to b, with a swap of neighbours as one. */
static size_t edit_distance(struct str a, struct str b)
{
    size_t cost[LONGEST_SUGGESTION + 1][LONGEST_SUGGESTION + 1] = { 0 };
    for (size_t i = 0; i <= a.len; i++)
        for (size_t j = 0; j <= b.len; j++) {
            if (!i || !j) {
                cost[i][j] = i + j;
                continue;
            }
            size_t changed = cost[i - 1][j - 1] + (to_lower(a.ptr[i - 1]) != to_lower(b.ptr[j - 1]));
            cost[i][j] = MIN(changed, MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a.ptr[i - 1] == b.ptr[j - 2] && a.ptr[i - 2] == b.ptr[j - 1])
                cost[i][j] = MIN(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    return cost[a.len][b.len];
}

const char *text_closest(const char *word, const char *const *candidates)
{
    struct str typed = str_slice(str_of(word), 0, LONGEST_SUGGESTION);
    const char *closest = NULL;
    size_t least = MAX(typed.len / 3, 1) + 1;
    LIST_EACH (candidate, candidates) {
        size_t distance = edit_distance(typed, str_slice(str_of(candidate), 0, LONGEST_SUGGESTION));
        if (typed.len >= 3 && starts_with(candidate, word))
            distance = MIN(distance, 1);
        if (distance < least) {
            least = distance;
            closest = candidate;
        }
    }
    return closest;
}
