#include "tools/reach/web/robots.h"

#include "base/system/clock.h"
#include "base/text/encoding.h"
#include "base/text/utf8.h"

/* Section 2.2.2: unreserved bytes are bare, and other escapes in capitals. A path's own * and $ are escaped.
 */
static struct str uniform(struct arena *arena, struct str text, bool is_pattern)
{
    struct buf out = { arena };
    for (size_t i = 0; i < text.len; i++) {
        char c = text.ptr[i];
        struct str byte = { 0 };
        if (c == '%' && hex_decode(arena, str_of(str_lower(arena, str_slice(text, i + 1, i + 3))), &byte) &&
            byte.len) {
            c = byte.ptr[0];
            i += 2;
        }
        bool special = c == '*' || c == '$', wildcard = is_pattern && (c == '*' || i + 1 == text.len);
        bool bare = byte.len  ? is_alnum(c) || is_one_of(c, "-._~")
                    : special ? wildcard
                              : c > ' ' && c < 0x7f && !is_one_of(c, "\"<>");
        if (bare)
            buf_putc(&out, c);
        else
            buf_printf(&out, "%%%02X", (unsigned char)c);
    }
    return buf_str(&out);
}

/* Taking each piece at its first place is enough, so nothing backtracks. */
static bool matches(struct str pattern, struct str path)
{
    bool anchored = str_ends(pattern, STR("$"));
    pattern.len -= anchored;
    size_t star = str_find(pattern, STR("*"));
    if (!str_skip(&path, str_slice(pattern, 0, star)))
        return false;
    while (star != STR_NOT_FOUND) {
        pattern = str_from(pattern, star + 1);
        star = str_find(pattern, STR("*"));
        struct str piece = str_slice(pattern, 0, star);
        if (anchored && star == STR_NOT_FOUND)
            return str_ends(path, piece);
        size_t at = str_find(path, piece);
        if (at == STR_NOT_FOUND)
            return false;
        path = str_from(path, at + piece.len);
    }
    return !anchored || !path.len;
}

const struct robots_rule *robots_forbids(struct arena *arena, const struct robots *robots, const char *path)
{
    const struct robots_rule *best = NULL;
    struct str wanted = uniform(arena, str_of(path), false);
    VEC_EACH (rule, &robots->rules) {
        bool stronger = !best || rule->pattern.len > best->pattern.len ||
                        (rule->pattern.len == best->pattern.len && rule->allow);
        if (stronger && matches(rule->pattern, wanted))
            best = rule;
    }
    return best && !best->allow && !equal(path, "/robots.txt") ? best : NULL;
}

/* "Telos/1.0" names the product "Telos". */
static bool names_product(struct str value, const char *token)
{
    size_t len = 0;
    while (len < value.len && (is_alpha(value.ptr[len]) || is_one_of(value.ptr[len], "-_")))
        len++;
    return str_eq_nocase(str_slice(value, 0, len), str_of(token));
}

static void add_record(struct arena *arena, struct robots *robots, const char *key, struct str value)
{
    double seconds = 0;
    if (!equal(key, "crawl-delay") && value.len)
        VEC_PUSH(arena, &robots->rules,
                 (struct robots_rule){ equal(key, "allow"), uniform(arena, value, true) });
    else if (str_to_real(value, &seconds) && seconds > 0)
        robots->delay_ms = MAX(robots->delay_ms, (int64_t)MIN(seconds * SECOND_MS, (double)DAY_MS));
}

struct robots robots_parse(struct arena *arena, struct str text, const char *token)
{
    struct robots own = { 0 }, general = { 0 };
    struct strings sitemaps = { 0 };
    bool named = false, for_us = false, for_all = false, in_rules = true;
    text = utf8_skip_bom(str_slice(text, 0, ROBOTS_MAX_BYTES));
    text = (struct str){ str_replace(arena, text, STR("\r"), STR("\n")), text.len };
    for (struct str line, field; str_next_line(&text, &line);) {
        line = str_slice(line, 0, str_find(line, STR("#")));
        if (!str_contains(line, STR(":")) || !str_next(&line, ':', &field))
            continue;
        const char *key = str_lower(arena, str_trim(field));
        struct str value = str_trim(line);
        if (equal(key, "user-agent")) {
            for_us = (for_us && !in_rules) || names_product(value, token);
            for_all = (for_all && !in_rules) || str_eq(value, STR("*"));
            named = named || for_us;
            in_rules = false;
        } else if (equal(key, "sitemap") && value.len) {
            strings_add(arena, &sitemaps, str_dup(arena, value));
        } else if (among(key, "allow disallow crawl-delay")) {
            /* Section 2.2.4: a record from outside the RFC does not end the list of agents. */
            in_rules = in_rules || !equal(key, "crawl-delay");
            if (for_us || for_all)
                add_record(arena, for_us ? &own : &general, key, value);
        }
    }
    struct robots robots = named ? own : general;
    robots.sitemaps = sitemaps;
    return robots;
}
