#include "proof/page/sheet.h"

#include "base/text/text.h"
#include "formats/markdown.h"

static void add_html(struct buf *out, struct str text)
{
    for (size_t i = 0; i < text.len; i++) {
        if (is_one_of(text.ptr[i], "<>&\""))
            buf_printf(out, "&#%d;", text.ptr[i]);
        else
            buf_putc(out, text.ptr[i]);
    }
}

/* A space of no width keeps a forge from making a mention or a link of the text. */
static void add_markdown(struct buf *out, struct str text)
{
    for (size_t i = 0; i < text.len; i++) {
        if (is_one_of(text.ptr[i], "\\`*_[]<>|~&$#"))
            buf_putc(out, '\\');
        buf_putc(out, text.ptr[i]);
        struct str rest = str_from(text, i);
        if (is_one_of(text.ptr[i], "@#") || str_starts(rest, STR("://")) ||
            str_starts_nocase(rest, STR("www.")))
            buf_puts(out, "&#8203;");
    }
}

void sheet_text(struct sheet *sheet, struct str text)
{
    struct buf visible = { sheet->text.arena };
    text_add_visible(&visible, text, sheet->markdown ? "" : "\n\t");
    (sheet->markdown ? add_markdown : add_html)(&sheet->text, buf_str(&visible));
}

static void markup(struct sheet *sheet, const char *html, const char *markdown)
{
    buf_puts(&sheet->text, sheet->markdown ? markdown : html);
}

void sheet_heading(struct sheet *sheet, int level, const char *title)
{
    markup(sheet, level == 1 ? "<h1>" : "<h2>", level == 1 ? "## " : "### ");
    sheet_text(sheet, str_of(title));
    markup(sheet, level == 1 ? "</h1>\n" : "</h2>\n", "\n\n");
}

void sheet_paragraph(struct sheet *sheet, const char *text)
{
    markup(sheet, "<p>", "");
    sheet_text(sheet, str_of(text));
    markup(sheet, "</p>\n", "\n\n");
}

static void add_preformatted(struct buf *out, struct str code, bool is_diff)
{
    buf_puts(out, "<pre>");
    for (struct str line; str_next_line(&code, &line);) {
        const char *tag = !is_diff                     ? NULL
                          : str_starts(line, STR("+")) ? "ins"
                          : str_starts(line, STR("-")) ? "del"
                                                       : NULL;
        if (tag)
            buf_printf(out, "<%s>", tag);
        add_html(out, line);
        if (tag)
            buf_printf(out, "</%s>", tag);
        buf_putc(out, '\n');
    }
    buf_puts(out, "</pre>");
}

void sheet_code(struct sheet *sheet, const char *title, struct str code, bool is_diff)
{
    struct arena *arena = sheet->text.arena;
    struct buf visible = { arena };
    if (!code.len)
        return;
    text_add_visible(&visible, code, "\n\t");
    buf_puts(&sheet->text, "<details><summary><code>");
    add_html(&sheet->text, str_of(text_visible(arena, str_of(title))));
    markup(sheet, "</code></summary>", "</code></summary>\n\n");
    if (sheet->markdown)
        markdown_add_fenced(&sheet->text, is_diff ? "diff" : "text", buf_str(&visible));
    else
        add_preformatted(&sheet->text, buf_str(&visible), is_diff);
    markup(sheet, "</details>\n", "\n\n</details>\n\n");
}

void sheet_table(struct sheet *sheet, const char *const *columns)
{
    struct buf rule = { sheet->text.arena };
    markup(sheet, "<table><thead><tr>", "|");
    LIST_EACH (column, columns) {
        markup(sheet, "<th scope=\"col\">", " ");
        sheet_text(sheet, str_of(column));
        markup(sheet, "</th>", " |");
        buf_puts(&rule, "---|");
    }
    markup(sheet, "</tr></thead><tbody>\n", format(rule.arena, "\n|%s\n", buf_cstr(&rule)));
}

static const char *cell_opening(const char *cell)
{
    return among(cell, "MATCH pass passed allow complete approved met") ? "<td class=\"good\">"
           : among(cell, "DRIFT fail failed deny rejected unmet")       ? "<td class=\"bad\">"
           : among(cell, "UNVERIFIABLE hold uncertain blocked")         ? "<td class=\"warn\">"
           : strlen(cell) > 16                                          ? "<td class=\"long\">"
                                                                        : "<td>";
}

void sheet_row(struct sheet *sheet, const char *const *cells)
{
    markup(sheet, "<tr>", "|");
    LIST_EACH (cell, cells) {
        markup(sheet, cell_opening(cell), " ");
        sheet_text(sheet, str_of(cell));
        markup(sheet, "</td>", " |");
    }
    markup(sheet, "</tr>\n", "\n");
}

void sheet_table_end(struct sheet *sheet)
{
    markup(sheet, "</tbody></table>\n", "\n");
}
