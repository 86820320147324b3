#include "formats/html/writer.h"

struct writer writer_new(struct arena *arena, bool plain)
{
    return (struct writer){
        .out = { arena }, .plain = plain, .prefix = { arena }, .markers = { arena }, .opening = { arena }
    };
}

void writer_break(struct writer *writer, int breaks)
{
    if (writer->one_line)
        writer->space = true;
    else
        writer->breaks = MAX(writer->breaks, breaks);
}

static void end_line(struct writer *writer)
{
    if (writer->in_cell) {
        buf_puts(&writer->out, writer->plain ? " " : "<br>");
        return;
    }
    buf_puts(&writer->out, writer->hard_break && writer->breaks == 1 && !writer->plain ? "  \n" : "\n");
    if (writer->breaks < 2)
        return;
    struct str shared = str_slice(buf_str(&writer->prefix), 0, writer->last_prefix_len);
    while (str_ends(shared, STR(" ")))
        shared.len--;
    buf_add(&writer->out, shared);
    buf_putc(&writer->out, '\n');
}

static void catch_up(struct writer *writer)
{
    if (writer->breaks && writer->out.len) {
        end_line(writer);
        writer->mid_line = false;
    }
    if (!writer->mid_line) {
        buf_add(&writer->out, buf_str(writer->markers.len ? &writer->markers : &writer->prefix));
        writer->last_prefix_len = writer->prefix.len;
    } else if (writer->space) {
        buf_putc(&writer->out, ' ');
    }
    buf_add(&writer->out, buf_str(&writer->opening));
    writer->opening.len = writer->markers.len = 0;
    writer->breaks = 0;
    writer->space = writer->hard_break = writer->seam = false;
    writer->mid_line = true;
}

void writer_raw(struct writer *writer, struct str text)
{
    catch_up(writer);
    for (size_t i = 0; i < text.len; i++) {
        if (text.ptr[i] == '|' && writer->in_cell && !writer->plain)
            buf_putc(&writer->out, '\\');
        if ((unsigned char)text.ptr[i] >= ' ' || text.ptr[i] == '\t')
            buf_putc(&writer->out, text.ptr[i]);
    }
}

/* Bytes of white space, or of a control character, at the start of text. */
static size_t space_len(struct str text)
{
    if ((unsigned char)text.ptr[0] <= ' ' || text.ptr[0] == 0x7f)
        return 1;
    return text.ptr[0] == '\xc2' && text.len > 1 && (unsigned char)text.ptr[1] <= 0xa0 ? 2 : 0;
}

static bool is_markup(struct str word, size_t i)
{
    char next = (char)(i + 1 < word.len ? word.ptr[i + 1] : 0);
    switch (word.ptr[i]) {
    case '*':
    case '`':
    case '[':
    case ']':
    case '\\':
        return true;
    case '_':
        return !i || !is_alnum(word.ptr[i - 1]) || !is_alnum(next);
    case '<':
        return is_alpha(next) || is_one_of(next, "/!?");
    case '&':
        return next == '#' || (is_alpha(next) && str_contains(str_slice(word, i, i + 32), STR(";")));
    case '~':
        return next == '~';
    default:
        return false;
    }
}

/* Where a backslash keeps the first word of a line from starting a heading, list or quotation. */
static size_t block_mark_at(struct str word)
{
    size_t digits = 0, marks = 0;
    while (digits < word.len && is_digit(word.ptr[digits]))
        digits++;
    if (digits && digits + 1 == word.len && is_one_of(word.ptr[digits], ".)"))
        return digits;
    while (marks < word.len && is_one_of(word.ptr[marks], "#-+=|"))
        marks++;
    return marks == word.len || word.ptr[0] == '>' ? 0 : STR_NOT_FOUND;
}

/* A "<" that ends the text of one element would start a tag with the text of the next. */
static void escape_joint(struct buf *out, char next)
{
    if (!out->len || out->ptr[out->len - 1] != '<' || !is_markup((struct str){ (char[]){ '<', next }, 2 }, 0))
        return;
    out->len--;
    buf_puts(out, "\\<");
}

static void write_word(struct writer *writer, struct str word)
{
    bool starts_line = (writer->breaks || !writer->mid_line) && !writer->opening.len && !writer->in_cell;
    /* Styles set such neighbours apart, as in a row of labels. */
    if (writer->seam && writer->out.len && is_alnum(writer->out.ptr[writer->out.len - 1]) &&
        !writer->verbatim && (is_alnum(word.ptr[0]) || word.ptr[0] == '$'))
        writer->space = true;
    catch_up(writer);
    if (!writer->plain && !writer->verbatim)
        escape_joint(&writer->out, word.ptr[0]);
    if (writer->plain) {
        buf_add(&writer->out, word);
        return;
    }
    size_t block_mark = starts_line ? block_mark_at(word) : STR_NOT_FOUND;
    for (size_t i = 0; i < word.len; i++) {
        if (i == block_mark || (!writer->verbatim && is_markup(word, i)) ||
            (writer->in_cell && word.ptr[i] == '|'))
            buf_putc(&writer->out, '\\');
        buf_putc(&writer->out, word.ptr[i]);
    }
}

void writer_text(struct writer *writer, struct str text)
{
    while (text.len) {
        size_t len = space_len(text);
        if (len) {
            writer->space = true;
        } else {
            while (len < text.len && !space_len(str_from(text, len)))
                len++;
            write_word(writer, str_slice(text, 0, len));
        }
        text = str_from(text, len);
    }
}

size_t writer_open(struct writer *writer, const char *mark)
{
    size_t before = writer->opening.len;
    if (!writer->plain)
        buf_puts(&writer->opening, mark);
    return before;
}

void writer_close(struct writer *writer, size_t opened, const char *mark)
{
    if (writer->opening.len > opened)
        writer->opening.len = opened;
    else if (!writer->plain)
        buf_puts(&writer->out, mark);
}

size_t writer_indent(struct writer *writer, const char *first_line, const char *other_lines)
{
    size_t before = writer->prefix.len;
    if (!writer->markers.len)
        buf_add(&writer->markers, buf_str(&writer->prefix));
    buf_puts(&writer->markers, first_line);
    buf_puts(&writer->prefix, other_lines);
    return before;
}

void writer_outdent(struct writer *writer, size_t indented)
{
    writer->prefix.len = indented;
    writer->markers.len = MIN(writer->markers.len, indented);
    writer->last_prefix_len = MIN(writer->last_prefix_len, indented);
}
