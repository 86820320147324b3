#include "tools/lint/docs/anchors.h"

#include "base/text/regex.h"
#include "base/text/unicode.h"
#include "base/text/utf8.h"

#define NAMED_ANCHOR "(?i)(?|\\s(?:id|name)\\s*=\\s*(?|\"([^\"]*)|'([^']*)|([^\\s>]+))|\\{:?\\s*#([^\\s}]+))"
#define HTML_HEADING "(?is)<h[1-6]\\b[^<>]*+>((?:[^<]++|<(?!/?h[1-6])){0,100}+)</h[1-6]"

static struct str lowered(struct arena *arena, struct str text)
{
    struct buf out = { arena };
    while (text.len)
        utf8_add(&out, unicode_lower(utf8_next(&text)));
    return buf_str(&out);
}

static struct str letters_of(struct arena *arena, struct str text)
{
    return str_of(str_replace(arena, unicode_words(arena, text), STR(" "), STR("")));
}

static void add_name(struct anchors *anchors, struct str name)
{
    map_add(&anchors->exact, lowered(anchors->exact.arena, name));
}

/* A repeat gets the first number that makes it new. */
static void add_heading(struct anchors *anchors, struct map *repeats, struct str heading)
{
    struct arena *arena = repeats->arena;
    struct str slug = heading_slug(arena, heading), numbered = slug;
    size_t *count = map_get(repeats, slug);
    while (count && map_find(repeats, numbered))
        numbered = str_of(format(arena, "%.*s-%zu", STR_ARG(slug), ++*count));
    map_entry(repeats, numbered)->value = ARENA_NEW(arena, size_t);
    add_name(anchors, numbered);
}

static struct str without_tags(struct arena *arena, struct str html)
{
    struct buf text = { arena };
    for (struct str before, tag; str_next(&html, '<', &before); str_next(&html, '>', &tag))
        buf_add(&text, before);
    return str_trim(buf_str(&text));
}

static size_t end_of_match(const struct regex *regex, struct str text)
{
    struct str match = regex_group(regex, 0);
    return (size_t)(match.ptr - text.ptr) + match.len;
}

static void add_named(struct anchors *anchors, struct regex *named, struct str text)
{
    for (size_t at = 0; regex_find(named, text, at); at = end_of_match(named, text))
        add_name(anchors, regex_group(named, 1));
}

/* Most documents need neither pattern, so each is compiled when it first may match. */
struct anchors *anchors_collect(struct arena *arena, const struct outline *outline)
{
    AUTO(arena_release) struct arena scratch = { 0 };
    struct anchors *anchors = ARENA_NEW(arena, struct anchors);
    struct map repeats = { &scratch };
    struct regex *named = NULL, *heading = NULL;
    anchors->exact.arena = anchors->loose.arena = arena;
    VEC_EACH (part, &outline->parts) {
        struct str text = part->text;
        if (part->kind == PART_HEADING)
            add_heading(anchors, &repeats, text);
        if (part->kind == PART_HTML && strcasestr(text.ptr, "</h")) {
            heading = heading ? heading : regex_literal(&scratch, HTML_HEADING);
            for (size_t at = 0; regex_find(heading, text, at); at = end_of_match(heading, text))
                add_heading(anchors, &repeats, without_tags(&scratch, regex_group(heading, 1)));
        }
        bool is_text = part->kind == PART_HEADING || part->kind == PART_PROSE;
        if (part->kind == PART_HTML ? strchr(text.ptr, '=') != NULL : is_text && strchr(text.ptr, '{')) {
            named = named ? named : regex_literal(&scratch, NAMED_ANCHOR);
            add_named(anchors, named, text);
        }
    }
    return anchors;
}

bool anchors_have(struct anchors *anchors, struct arena *scratch, struct str fragment, bool loosely)
{
    struct str name = lowered(scratch, fragment);
    bool names_lines = str_starts(fragment, STR("L")) && fragment.len > 1 && is_digit(fragment.ptr[1]);
    if (names_lines || among(name.ptr, "top readme") || str_starts(name, STR(":~:")) ||
        map_find(&anchors->exact, name))
        return true;
    /* GitHub's own ids have this prefix, and its script adds it to a fragment. */
    if (str_skip(&name, STR("user-content-")) && map_find(&anchors->exact, name))
        return true;
    if (loosely && !anchors->loose.entries.count)
        VEC_EACH (entry, &anchors->exact.entries)
            map_add(&anchors->loose, letters_of(anchors->loose.arena, entry->key));
    return loosely && map_find(&anchors->loose, letters_of(scratch, fragment));
}
