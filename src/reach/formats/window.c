/* The part of a page that one result shows. */
#include "base/utf8.h"
#include "reach/formats/page.h"
#include "reach/handlers.h"

struct content_options page_options(const struct call *call, const char *url)
{
    return (struct content_options){ url, equal(arg_text(call, "format"), "text"), arg_flag(call, "whole") };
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

bool page_describe(const struct page *page, size_t offset, size_t max_chars, struct json *result,
                   struct err *err)
{
    size_t total = utf8_length(page->text);
    if (offset > total)
        return fail(err, ERR_USAGE, "the offset %zu is past the end: the text has %zu characters", offset,
                    total);
    struct str rest = after_chars(page->text, offset), shown = first_chars(rest, max_chars);
    json_set_cstr(result, "kind", page->kind);
    json_set_cstr(result, "title", page->title);
    json_merge(result, json_copy(result->arena, page->details));
    json_set_size(result, "total_chars", total);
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

bool page_answer(const struct page *page, struct call *call, struct err *err)
{
    mark_untrusted(call->result);
    if (!page_describe(page, (size_t)arg_int(call, "offset"), (size_t)arg_int(call, "max_chars"),
                       call->result, err))
        return false;
    if (arg_flag(call, "links") && page->content.document.root) {
        struct strings links =
            html_links(call->arena, &page->content.document, page->content.metadata.base, false);
        json_set(call->result, "links", json_new_list(call->arena, links.items));
    }
    return true;
}
