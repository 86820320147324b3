#include "tools/reach/formats/find.h"

#include "base/text/unicode.h"
#include "base/text/utf8.h"

#define PASSAGE_BYTES 1000     /* from here a passage ends with its line */
#define MAX_PASSAGE_BYTES 4000 /* and here within it */

static void add_folded(struct buf *out, struct str text, bool keep_marks)
{
    while (text.len) {
        if (!keep_marks && str_starts(text, STR("]("))) {
            size_t end = 0;
            while (end < text.len && !is_one_of(text.ptr[end], ") \n"))
                end++;
            text = str_from(text, end + 1);
            continue;
        }
        uint32_t point = utf8_next(&text);
        if (point == 0xa0 || (point < 0x80 && is_space((char)point))) {
            if (out->len && out->ptr[out->len - 1] != ' ')
                buf_putc(out, ' ');
        } else if (point < 0x80) {
            if (!is_one_of((char)point, keep_marks ? "\\" : "\\*`[]"))
                buf_putc(out, to_lower((char)point));
        } else {
            utf8_add(out, point == UTF8_INVALID ? UTF8_REPLACEMENT : unicode_lower(point));
        }
    }
}

static bool is_heading(struct str passage)
{
    if (str_starts(passage, STR("[Page ")))
        return str_ends(passage, STR("]")) && !str_contains(passage, STR("\n"));
    size_t level = 0;
    while (level < passage.len && passage.ptr[level] == '#')
        level++;
    return level && str_starts(str_from(passage, level), STR(" ")) && !str_contains(passage, STR("\n"));
}

struct cutter {
    struct str rest;
    bool in_code;
};

/* An empty line ends a passage, but not within a piece of code. */
static bool next_passage(struct cutter *cutter, struct str *passage)
{
    while (cutter->rest.len && is_one_of(*cutter->rest.ptr, "\r\n"))
        cutter->rest = str_from(cutter->rest, 1);
    struct str room = utf8_prefix(cutter->rest, MAX_PASSAGE_BYTES), line;
    size_t len = 0;
    for (struct str lines = room; len < PASSAGE_BYTES && str_next_line(&lines, &line);) {
        if (len && !str_trim(line).len && !cutter->in_code)
            break;
        cutter->in_code = cutter->in_code != str_starts(str_trim(line), STR("```"));
        len = (size_t)(line.ptr - room.ptr) + line.len;
    }
    *passage = str_slice(cutter->rest, 0, MAX(len, 1));
    cutter->rest = str_from(cutter->rest, passage->len);
    return passage->len;
}

struct found_passages find_passages(struct arena *arena, struct str text, struct str wanted)
{
    struct buf query = { arena }, folded = { arena };
    /* Whoever asks for `a * b` or `argv[0]` means the signs. */
    bool keep_marks =
        str_contains(wanted, STR("*")) || str_contains(wanted, STR("[")) || str_contains(wanted, STR("]"));
    add_folded(&query, str_trim(wanted), keep_marks);
    struct found_passages found = { 0 };
    struct cutter cutter = { text };
    struct str heading = { 0 };
    bool heading_matched = false;
    for (struct str passage; query.len && next_passage(&cutter, &passage);) {
        folded.len = 0;
        add_folded(&folded, passage, keep_marks);
        /* Where a passage was cut for its length, the words may go on in the next. */
        size_t own_len = folded.len;
        if (passage.len >= PASSAGE_BYTES)
            add_folded(&folded, utf8_prefix(cutter.rest, 2 * query.len), keep_marks);
        bool matches = str_find(buf_str(&folded), buf_str(&query)) < own_len;
        if (is_heading(passage)) {
            heading = passage;
            heading_matched = heading_matched || matches;
        } else if (matches || heading_matched) {
            VEC_PUSH(arena, &found, (struct found_passage){ passage, heading });
            heading_matched = false;
        }
    }
    if (heading_matched)
        VEC_PUSH(arena, &found, (struct found_passage){ heading });
    return found;
}
