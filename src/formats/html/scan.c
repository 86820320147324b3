#include "formats/html/scan.h"

static const char *find_byte(const char *at, const char *end, char byte)
{
    const char *found = at < end ? memchr(at, byte, (size_t)(end - at)) : NULL;
    return found ? found : end;
}

static const char *skip_space(const char *at, const char *end)
{
    while (at < end && is_space(*at))
        at++;
    return at;
}

static struct str between(const char *start, const char *end)
{
    return (struct str){ start, (size_t)(end - start) };
}

static bool ends_name(char c)
{
    return is_space(c) || c == '/' || c == '>';
}

static const char *scan_value(const char *at, const char *end, struct str *value)
{
    const char *start = at;
    if (at < end && (*at == '"' || *at == '\'')) {
        at = find_byte(start + 1, end, *start);
        *value = between(start + 1, at);
        return at + (at < end);
    }
    while (at < end && !is_space(*at) && *at != '>')
        at++;
    *value = between(start, at);
    return at;
}

bool scan_attribute(struct str *rest, struct scanned_attribute *attribute)
{
    const char *at = rest->ptr, *end = at + rest->len;
    while (at < end && (is_space(*at) || *at == '/'))
        at++;
    *rest = between(at, end);
    if (at == end || *at == '>')
        return false;
    const char *start = at++;
    while (at < end && !ends_name(*at) && *at != '=')
        at++;
    *attribute = (struct scanned_attribute){ between(start, at) };
    const char *equals = skip_space(at, end);
    if (equals < end && *equals == '=')
        at = scan_value(skip_space(equals + 1, end), end, &attribute->value);
    attribute->whole = between(start, at);
    *rest = between(at, end);
    return true;
}

struct str scanned_value(const struct scanned *scanned, const char *name)
{
    struct scanned_attribute attribute;
    for (struct str rest = scanned->attributes; scan_attribute(&rest, &attribute);)
        if (str_eq_nocase(attribute.name, str_of(name)))
            return attribute.value;
    return (struct str){ 0 };
}

static bool starts_name(const char *at, const char *end, struct str name)
{
    return (size_t)(end - at) > name.len && str_starts_nocase(between(at, end), name) &&
           ends_name(at[name.len]);
}

/* In a script, "<!-- <script>" makes the next "</script>" part of the text. */
static const char *raw_end(const char *at, const char *end, const struct scanned *start)
{
    bool in_comment = false, nested = false;
    for (; (at = in_comment ? at : find_byte(at, end, '<')) < end; at++) {
        struct str rest = between(at, end);
        if (str_starts(rest, STR("</")) && starts_name(at + 2, end, start->name)) {
            if (!nested)
                break;
            nested = false;
        } else if (start->tag == TAG_IFRAME && str_starts_nocase(rest, STR("</noscript"))) {
            break; /* a browser with scripts never sees a frame that was left open in there */
        } else if (!in_comment) {
            in_comment = start->tag == TAG_SCRIPT && str_starts(rest, STR("<!--"));
        } else if (str_starts(rest, STR("-->"))) {
            in_comment = nested = false;
        } else if (*at == '<' && starts_name(at + 1, end, STR("script"))) {
            nested = true;
        }
    }
    return at;
}

static const char *comment_end(const char *start, const char *end)
{
    bool comment = str_starts(between(start, end), STR("<!--"));
    const char *at = find_byte(start, end, '>');
    while (comment && at < end && !str_ends(between(start, at), STR("--")) &&
           !str_ends(between(start, at), STR("--!")))
        at = find_byte(at + 1, end, '>');
    return at;
}

static const char *element_end(const char *start, const char *end, struct scanned *scanned)
{
    scanned->closing = start[1] == '/';
    const char *name = start + 1 + scanned->closing, *at = name, *last = NULL;
    while (at < end && !ends_name(*at))
        at++;
    scanned->name = between(name, at);
    scanned->tag = tag_named(scanned->name);
    struct str rest = between(at, end);
    for (struct scanned_attribute attribute; scan_attribute(&rest, &attribute);)
        last = rest.ptr;
    scanned->attributes = between(at, rest.ptr);
    scanned->self_closing = rest.ptr != last && rest.ptr[-1] == '/';
    return rest.ptr;
}

static bool starts_markup(const char *at, const char *end)
{
    return at + 2 < end && (is_alpha(at[1]) || at[1] == '/' || at[1] == '!' || at[1] == '?');
}

bool scan_tag(struct str *rest, struct scanned *scanned)
{
    *scanned = (struct scanned){ *rest, .tag = TAG_OTHER };
    if (!rest->len)
        return false;
    const char *end = rest->ptr + rest->len, *start = find_byte(rest->ptr, end, '<');
    while (start < end && !starts_markup(start, end))
        start = find_byte(start + 1, end, '<');
    if (start == end)
        return false;
    scanned->before = between(rest->ptr, start);
    bool element = is_alpha(start[1 + (start[1] == '/')]);
    const char *at = element ? element_end(start, end, scanned) : comment_end(start, end);
    at += at < end;
    scanned->whole = between(start, at);
    /* In a drawing, <title/> and <style/> are whole elements. */
    if (tag_has(scanned->tag, TRAIT_RAW) && !scanned->closing && !scanned->self_closing)
        scanned->raw = between(at, raw_end(at, end, scanned));
    *rest = between(at + scanned->raw.len, end);
    return true;
}
