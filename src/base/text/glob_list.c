#include "base/text/glob_list.h"

#include "base/text/utf8.h"

#define MAX_GLOB_BYTES 4096
#define MAX_ALTERNATIVES 256

static const char *const curly_quotes[] = { "“", "”", "‘", "’", "„", "«", "»", NULL };

static size_t quote_at(struct str text, bool (*has)(struct str, struct str))
{
    LIST_EACH (quote, curly_quotes)
        if (has(text, str_of(quote)))
            return strlen(quote);
    return 0;
}

const char *typed_plain(struct arena *arena, const char *typed)
{
    struct str text = str_trim(utf8_plain_spaces(arena, str_of(typed)));
    size_t opening = quote_at(text, str_starts), closing = quote_at(str_from(text, opening), str_ends);
    return str_dup(arena, opening && closing ? str_trim(str_slice(text, opening, text.len - closing)) : text);
}

bool typed_has_stray_quote(const char *plain)
{
    return quote_at(str_of(plain), str_starts) || quote_at(str_of(plain), str_ends);
}

/* The choices of the braces that open at `open`, and in *after what follows them. None without a comma. */
static struct strings brace_choices(struct arena *arena, const char *open, const char **after)
{
    struct strings choices = { 0 };
    size_t depth = 0;
    for (const char *c = open, *start = open + 1; *c; c += *c == '\\' && c[1] ? 2 : 1) {
        depth += *c == '{';
        if (depth == 1 && (*c == ',' || (*c == '}' && choices.count))) {
            strings_add(arena, &choices,
                        str_dup(arena, str_trim((struct str){ start, (size_t)(c - start) })));
            start = c + 1;
        }
        if (*c == '}' && !--depth) {
            *after = c + 1;
            return choices;
        }
    }
    return (struct strings){ 0 };
}

static bool expand_braces(struct arena *arena, const char *glob, struct strings *out)
{
    for (const char *c = glob, *after = NULL; *c; c += *c == '\\' && c[1] ? 2 : 1) {
        struct strings choices = *c == '{' ? brace_choices(arena, c, &after) : (struct strings){ 0 };
        LIST_EACH (choice, choices.items)
            if (!expand_braces(arena, format(arena, "%.*s%s%s", (int)(c - glob), glob, choice, after), out))
                return false;
        if (choices.count)
            return true;
    }
    strings_add(arena, out, glob);
    return out->count <= MAX_ALTERNATIVES;
}

/* What is wrong with a glob whose braces are expanded, or NULL. */
static const char *fault_of(struct arena *arena, const char *glob)
{
    ptrdiff_t open_braces = 0;
    for (const char *c = glob; *c; c++) {
        open_braces += (*c == '{') - (*c == '}');
        if (*c == ',' && (c[1] == ' ' || c[1] == '*' || !c[1] || (c > glob && c[-1] == '/')))
            return "it looks like several; make it a list, or write \\, for a comma in a name";
        if (*c == ' ' && c > glob && (c[1] == '*' || is_one_of(c[-1], "/*")))
            return "it looks like several; make it a list, or write ? for a space in a name";
        if (*c == '\\' && !is_one_of(*++c, "[]{}?!#, "))
            return "write / between folders; \\ only goes before one of []{}?!#, or a space";
    }
    if (open_braces)
        return "a brace has no partner; in a YAML list, put the glob in straight quotes";
    if (typed_has_stray_quote(glob))
        return "it has a curly quote; use straight ones";
    if (strchr(glob, '\n') || strstr(glob, ";*") || strstr(glob, "; ") || strstr(glob, "/;"))
        return "it looks like several; make it a list";
    if (strchr(glob, '|'))
        return "write alternatives in braces, as in *.{sql,py}";
    if (*glob == '`')
        return "leave the backticks out";
    if (strstr(glob, "[[:") || (strchr(glob, '{') && strstr(strchr(glob, '{'), "..")))
        return "write a range of characters, as in [a-z] or [1-3]";
    if (*glob == '^' || ends_with(glob, "$"))
        return "it looks like a regular expression; write a glob such as *.sql";
    if (starts_with(glob, "$HOME") || starts_with(glob, "${") || starts_with(glob, "$PWD"))
        return "variables are not expanded; a policy reads ~/ as home";
    if (strstr(format(arena, "/%s/", glob), "/../"))
        return "it has '..'; write the path from the top";
    return NULL;
}

/* Without empty segments and ".". A final slash stays, since people read the list too. */
static const char *plain_segments(struct arena *arena, const char *glob)
{
    struct buf plain = { arena };
    for (struct str rest = str_of(glob), segment; str_next(&rest, '/', &segment);)
        if (segment.len && !str_eq(segment, STR(".")))
            buf_printf(&plain, "%s%.*s", plain.len ? "/" : "", STR_ARG(segment));
    return plain.len ? format(arena, "%s%s", buf_cstr(&plain), ends_with(glob, "/") ? "/" : "") : "**";
}

static void add_readings(struct arena *arena, struct strings *list, const char *sign, const char *glob,
                         unsigned habits)
{
    const char *plain = plain_segments(arena, glob), *slash = strchr(glob, '/');
    bool on_disk = habits & GLOB_DISK && *glob == '/';
    bool any_depth = habits & GLOB_ANY_DEPTH && (!slash || !slash[1]) && !starts_with(plain, "**");
    if (on_disk || (habits & GLOB_DISK && starts_with(glob, "**")))
        strings_add(arena, list, format(arena, "%s/%s", sign, plain));
    /* A rule that restricts takes both readings of a leading slash. One that permits takes no more than one.
     */
    if (!on_disk || (habits & GLOB_ANY_DEPTH && glob[1] != '/' && !starts_with(plain, "**")))
        strings_add(arena, list, format(arena, "%s%s%s", sign, any_depth ? "**/" : "", plain));
}

static const char *with_plain_brackets(struct arena *arena, const char *glob)
{
    const char *bare = str_replace(arena, str_of(glob), STR("\\["), STR("["));
    return str_replace(arena, str_of(bare), STR("["), STR("\\["));
}

bool glob_list_add(struct arena *arena, struct strings *list, const char *typed, unsigned habits,
                   struct err *err)
{
    const char *glob = typed_plain(arena, typed), *sign = *glob == '!' ? "!" : "";
    struct strings alternatives = { 0 };
    if (*sign && !list->count)
        return fail(err, ERR_INPUT, "the glob '%s' is an exception, so it goes after what it excepts from",
                    glob);
    if (!glob[strlen(sign)])
        return fail(err, ERR_INPUT, "a glob is empty");
    if (strlen(glob) > MAX_GLOB_BYTES || !expand_braces(arena, glob + strlen(sign), &alternatives))
        return fail(err, ERR_TOO_LARGE, "a glob has at most %d bytes and %d alternatives", MAX_GLOB_BYTES,
                    MAX_ALTERNATIVES);
    bool has_no_choices = habits & GLOB_NO_CHOICES && !*sign;
    if (has_no_choices && alternatives.count > 1)
        return fail(err, ERR_INPUT,
                    "the glob '%s': a rule that allows takes no braces; list each choice, as in [%s]", glob,
                    list_join(arena, alternatives.items, ", "));
    LIST_EACH (alternative, alternatives.items) {
        const char *fault = fault_of(arena, alternative);
        if (fault)
            return fail(err, ERR_INPUT, "the glob '%s': %s", glob, fault);
        if (*alternative)
            add_readings(arena, list, sign,
                         has_no_choices ? with_plain_brackets(arena, alternative) : alternative, habits);
    }
    return true;
}
