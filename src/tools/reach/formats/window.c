/* The part of a page that one result shows. */
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "formats/url.h"
#include "tools/reach/formats/find.h"
#include "tools/reach/formats/page.h"
#include "tools/reach/handlers.h"

#define HEADING_BYTES 200

/* What follows ":~:" is meant for a browser's search. */
static struct str fragment_of(const char *url)
{
    struct str fragment = url_split(str_trim(str_of(url))).fragment;
    return str_slice(fragment, 0, str_find(fragment, STR(":~:")));
}

struct content_options page_options(const struct call *call, const char *url, const char *asked)
{
    return (struct content_options){ url, equal(arg_text(call, "format"), "text"), arg_flag(call, "whole"),
                                     fragment_of(asked) };
}

static struct str after_chars(struct str text, size_t count)
{
    while (text.len && count--)
        utf8_next(&text);
    return text;
}

/* A cut falls at the end of a line, or else of a word, if one is in its last tenth. */
static struct str first_chars(struct str text, size_t max_chars)
{
    size_t len = max_chars ? text.len - after_chars(text, max_chars).len : text.len;
    for (const char *stop = "\n "; *stop && len < text.len; stop++)
        for (size_t end = len; end > len - len / 10; end--)
            if (text.ptr[end - 1] == *stop)
                return str_slice(text, 0, end);
    return str_slice(text, 0, len);
}

static bool describe_whole(const struct page *page, size_t offset, struct json *result, struct err *err)
{
    size_t total = utf8_length(page->text);
    if (offset > total)
        return fail(err, ERR_USAGE, "the offset %zu is past the end: the text has %zu characters", offset,
                    total);
    json_set_cstr(result, "kind", page->kind);
    json_set_cstr(result, "title", page->title);
    json_merge(result, json_copy(result->arena, page->details));
    json_set_size(result, "total_chars", total);
    return true;
}

bool page_describe(const struct page *page, size_t offset, size_t max_chars, struct json *result,
                   struct err *err)
{
    if (!describe_whole(page, offset, result, err))
        return false;
    struct str rest = after_chars(page->text, offset), shown = first_chars(rest, max_chars);
    json_set_bool(result, "truncated", shown.len < rest.len);
    if (shown.len < rest.len)
        json_set_size(result, "next_offset", offset + utf8_length(shown));
    json_set_str(result, "text", shown);
    if (page->data && shown.len == page->text.len)
        json_set(result, "data", json_copy(result->arena, page->data));
    if (!page->list)
        return true;
    struct json *list = json_set_array(result, page->list_name);
    size_t start = page->text.len - rest.len;
    for (size_t i = 0; i < page->starts.count; i++)
        if (page->starts.items[i] >= start && page->starts.items[i] < start + shown.len)
            json_push(list, json_copy(result->arena, json_at(page->list, i)));
    return true;
}

/* Each passage stands under its offset, from which a reader can go on, and its heading. */
static void describe_passages(const struct page *page, struct str wanted, size_t from, size_t max_chars,
                              struct json *result)
{
    struct arena *arena = result->arena;
    struct found_passages found = find_passages(arena, page->text, wanted);
    struct buf text = { arena };
    const char *counted = page->text.ptr;
    size_t offset = 0, shown_chars = 0;
    json_set_size(result, "matches", found.count);
    json_set_bool(result, "truncated", false);
    VEC_EACH (passage, &found) {
        offset += utf8_length((struct str){ counted, (size_t)(passage->text.ptr - counted) });
        counted = passage->text.ptr;
        if (offset < from)
            continue;
        struct str entry =
            str_of(format(arena, "%s[offset %zu]%s%s\n%.*s", text.len ? "\n\n" : "", offset,
                          passage->heading.len ? " " : "",
                          text_shorten(arena, passage->heading, HEADING_BYTES), STR_ARG(passage->text)));
        shown_chars += utf8_length(entry);
        if (max_chars && shown_chars > max_chars && text.len) {
            json_set_bool(result, "truncated", true);
            json_set_size(result, "next_offset", offset);
            break;
        }
        buf_add(&text, first_chars(entry, max_chars));
    }
    json_set_str(result, "text", buf_str(&text));
    if (!found.count)
        json_set_cstr(result, "note",
                      page->content.words_left_out
                          ? "No passage of the main content has that text; `whole` searches the rest too."
                          : "No passage has that text.");
}

/* An offset counts from the top of the text, and so overrides a fragment. */
static size_t starting_offset(const struct page *page, struct call *call)
{
    if (arg_given(call, "offset") || !page->has_fragment)
        return (size_t)arg_int(call, "offset");
    if (!page->start) {
        json_set_cstr(call->result, "note", "The page has no such #fragment, so the text starts at its top.");
        return 0;
    }
    size_t offset = utf8_length((struct str){ page->text.ptr, (size_t)(page->start - page->text.ptr) });
    json_set_size(call->result, "offset", offset);
    return offset;
}

bool page_answer(const struct page *page, struct call *call, struct err *err)
{
    struct str wanted = page->kind ? str_trim(str_of(arg_text(call, "find"))) : STR("");
    size_t max_chars = (size_t)arg_int(call, "max_chars");
    mark_untrusted(call->result);
    if (wanted.len > FIND_MAX_BYTES)
        return fail(err, ERR_TOO_LARGE, "find takes at most %d bytes; give a few words", FIND_MAX_BYTES);
    if (wanted.len) {
        size_t offset = (size_t)arg_int(call, "offset");
        if (!describe_whole(page, offset, call->result, err))
            return false;
        describe_passages(page, wanted, offset, max_chars, call->result);
    } else if (!page_describe(page, starting_offset(page, call), max_chars, call->result, err)) {
        return false;
    }
    if (arg_flag(call, "links") && page->content.document.root) {
        struct strings links =
            html_links(call->arena, &page->content.document, page->content.metadata.base, false);
        json_set(call->result, "links", json_new_list(call->arena, links.items));
    }
    return true;
}
