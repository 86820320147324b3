#include "formats/markdown.h"

#include "base/text/text.h"
#include "base/text/utf8.h"

#define TAB_COLUMNS 4

static size_t span(struct str text, const char *set)
{
    size_t count = 0;
    while (count < text.len && is_one_of(text.ptr[count], set))
        count++;
    return count;
}

/* As in CommonMark, only a comment that starts its line can go on past it. */
static struct str without_comments(struct markdown *markdown, struct str text)
{
    if (markdown->in_comment || str_starts(text, STR("<!--"))) {
        size_t end = str_find(text, STR("-->"));
        markdown->in_comment = end == STR_NOT_FOUND;
        return markdown->in_comment ? STR("") : str_trim(str_from(text, end + 3));
    }
    return str_ends(text, STR("-->")) ? str_trim(str_slice(text, 0, str_find(text, STR("<!--")))) : text;
}

static bool in_fence(struct markdown *markdown, struct str text)
{
    if (markdown->fence.len) {
        if (str_starts(text, markdown->fence) && span(text, "`~") == text.len)
            markdown->fence.len = 0;
        return true;
    }
    size_t marks = MAX(span(text, "`"), span(text, "~"));
    if (marks >= 3 && !str_contains(str_from(text, marks), STR("`")))
        markdown->fence = str_slice(text, 0, marks);
    return markdown->fence.len;
}

static bool space_at(struct str text, size_t at)
{
    return at >= text.len || is_space(text.ptr[at]);
}

/* CommonMark ends a line at LF, CR or both. */
static struct str take_line(struct str *rest)
{
    size_t end = 0;
    while (end < rest->len && !is_one_of(rest->ptr[end], "\r\n"))
        end++;
    struct str line = str_slice(*rest, 0, end);
    *rest = str_from(*rest, end);
    str_skip(rest, STR("\r"));
    str_skip(rest, STR("\n"));
    return line;
}

bool markdown_next(struct markdown *markdown, struct markdown_line *line)
{
    *line = (struct markdown_line){ 0 };
    if (!markdown->rest.len)
        return false;
    line->raw = take_line(&markdown->rest);
    markdown->number++;
    line->raw = utf8_plain_spaces(markdown->arena, line->raw);
    for (size_t at = 0; at < line->raw.len && is_space(line->raw.ptr[at]); at++)
        line->indent += line->raw.ptr[at] == '\t' ? TAB_COLUMNS : 1;
    struct str text = str_trim(line->raw);
    if (!markdown->in_comment && in_fence(markdown, text))
        return true;
    text = without_comments(markdown, text);
    size_t hashes = span(text, "#"), digits = span(text, "0123456789"), marker = 0;
    if (hashes && hashes <= 6 && space_at(text, hashes)) {
        line->heading = (int)hashes;
        marker = hashes;
    } else if (span(text, "-*+") == 1 && space_at(text, 1)) {
        marker = 1;
    } else if (digits && span(str_from(text, digits), ".)") == 1 && space_at(text, digits + 1)) {
        line->numbered = true;
        marker = digits + 1;
    }
    line->bullet = marker && !line->heading;
    line->text = str_trim(str_from(text, marker));
    return true;
}

bool markdown_label(struct str text, const char *label, struct str *value)
{
    size_t emphasis = span(text, "*_");
    text = str_from(text, emphasis);
    if (!str_starts_nocase(text, str_of(label)))
        return false;
    text = str_from(text, strlen(label));
    size_t closed = span(text, "*_");
    text = str_trim(str_from(text, closed));
    if (!str_skip(&text, STR(":")))
        return false;
    *value = str_trim(str_from(text, closed ? 0 : MIN(emphasis, span(text, "*_"))));
    return true;
}

bool markdown_mentions(struct arena *arena, struct str text, const char *lowercase)
{
    return strstr(str_lower(arena, text), lowercase) != NULL;
}

const char *markdown_escape(struct arena *arena, const char *text)
{
    struct buf visible = { arena }, out = { arena };
    text_add_visible(&visible, str_of(text), "\n");
    for (const char *c = buf_cstr(&visible); *c; c++) {
        if (is_one_of(*c, "\\`*_[]<>|&~"))
            buf_putc(&out, '\\');
        buf_add(&out, *c == '\n' ? STR("<br>") : (struct str){ c, 1 });
    }
    return buf_cstr(&out);
}

static size_t longest_backticks(struct str text)
{
    size_t longest = 0;
    for (size_t i = 0, run = 0; i < text.len; i++) {
        run = text.ptr[i] == '`' ? run + 1 : 0;
        longest = MAX(longest, run);
    }
    return longest;
}

void markdown_add_fenced(struct buf *out, const char *language, struct str code)
{
    size_t longest = longest_backticks(code), fence = MAX(longest + 1, 3);
    buf_repeat(out, '`', fence);
    buf_printf(out, "%s\n", language);
    buf_add(out, code);
    buf_puts(out, !code.len || str_ends(code, STR("\n")) ? "" : "\n");
    buf_repeat(out, '`', fence);
}

const char *markdown_code(struct arena *arena, const char *text)
{
    const char *visible = text_visible(arena, str_of(text));
    size_t longest = longest_backticks(str_of(visible));
    struct buf out = { arena };
    buf_repeat(&out, '`', longest + 1);
    buf_printf(&out, longest ? " %s " : "%s", visible);
    buf_repeat(&out, '`', longest + 1);
    return buf_cstr(&out);
}
