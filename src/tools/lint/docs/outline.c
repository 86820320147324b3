/* The one user of cmark-gfm. */
#include "tools/lint/docs/outline.h"

#include <cmark-gfm-core-extensions.h>
#include <cmark-gfm.h>

#include "base/system/file.h"
#include "base/text/unicode.h"
#include "base/text/utf8.h"
#include "tools/lint/files.h"

#define SEARCH_STEPS_PER_MARK 200
#define BYTES_PER_MARK 1000

static void parser_free(cmark_parser **parser)
{
    cmark_parser_free(*parser);
}

static void tree_free(cmark_node **root)
{
    cmark_node_free(*root);
}

static void iterator_free(cmark_iter **iterator)
{
    cmark_iter_free(*iterator);
}

/* The node's text as a browser would give it, which has none for an image or a tag. */
static struct str text_of(struct arena *arena, cmark_node *block)
{
    struct buf text = { arena };
    AUTO(iterator_free) cmark_iter *iterator = cmark_iter_new(block);
    for (cmark_event_type event; (event = cmark_iter_next(iterator)) != CMARK_EVENT_DONE;) {
        cmark_node *node = cmark_iter_get_node(iterator);
        cmark_node_type type = cmark_node_get_type(node);
        if (type == CMARK_NODE_TEXT || type == CMARK_NODE_CODE)
            buf_puts(&text, cmark_node_get_literal(node));
        else if (type == CMARK_NODE_SOFTBREAK || type == CMARK_NODE_LINEBREAK)
            buf_putc(&text, '\n');
        else if (type == CMARK_NODE_IMAGE && event == CMARK_EVENT_ENTER)
            cmark_iter_reset(iterator, node, CMARK_EVENT_EXIT);
    }
    return buf_str(&text);
}

static struct str copy_of(struct arena *arena, const char *text)
{
    return str_of(str_dup(arena, str_of(text)));
}

static struct part code_block(struct arena *arena, cmark_node *node, size_t line)
{
    struct part part = { PART_CODE_BLOCK, line, copy_of(arena, cmark_node_get_literal(node)), "" };
    int length = 0, offset = 0;
    char mark = 0;
    if (cmark_node_get_fenced(node, &length, &offset, &mark)) {
        const char *info = cmark_node_get_fence_info(node);
        part.language = str_lower(arena, (struct str){ info, strcspn(info, " \t,{") });
        part.line++;
    }
    return part;
}

/* False for a node that is no part. */
static bool read_part(struct arena *arena, cmark_node *node, struct part *part)
{
    size_t line = (size_t)MAX(cmark_node_get_start_line(node), 1);
    cmark_node_type type = cmark_node_get_type(node);
    if (type == CMARK_NODE_HEADING)
        *part = (struct part){ PART_HEADING, line, text_of(arena, node),
                               .level = cmark_node_get_heading_level(node) };
    else if (type == CMARK_NODE_PARAGRAPH)
        *part = (struct part){ PART_PROSE, line, text_of(arena, node) };
    else if (type == CMARK_NODE_LINK || type == CMARK_NODE_IMAGE)
        *part = (struct part){ type == CMARK_NODE_LINK ? PART_LINK : PART_IMAGE, line,
                               copy_of(arena, cmark_node_get_url(node)) };
    else if (type == CMARK_NODE_HTML_BLOCK || type == CMARK_NODE_HTML_INLINE || type == CMARK_NODE_CODE)
        *part = (struct part){ type == CMARK_NODE_CODE ? PART_CODE_SPAN : PART_HTML, line,
                               copy_of(arena, cmark_node_get_literal(node)) };
    else if (type == CMARK_NODE_CODE_BLOCK)
        *part = code_block(arena, node, line);
    else
        return false;
    return true;
}

/* Takes YAML or TOML front matter off the text, and gives the parser as many empty lines. */
static bool skip_front_matter(cmark_parser *parser, struct str *text)
{
    struct str rest = *text, opening = { 0 }, line;
    str_next_line(&rest, &opening);
    opening = str_trim(opening);
    if (!str_eq(opening, STR("---")) && !str_eq(opening, STR("+++")))
        return false;
    for (size_t count = 2; str_next_line(&rest, &line) && (count > 2 || str_trim(line).len); count++)
        if (str_eq(str_trim(line), opening)) {
            while (count--)
                cmark_parser_feed(parser, "\n", 1);
            *text = rest;
            return true;
        }
    return false;
}

static size_t count_bytes(struct str line, const char *set)
{
    size_t count = 0;
    for (; *set; set++)
        for (const char *at = line.ptr; (at = memchr(at, *set, (size_t)(line.ptr + line.len - at))); at++)
            count++;
    return count;
}

/* How many lists and quotes the line opens, at most. */
static size_t count_containers(struct str line)
{
    size_t count = 0;
    for (size_t i = 0; i + 1 < line.len && is_one_of(line.ptr[i], " \t>-+*.)0123456789"); i++)
        count += line.ptr[i] == '>' || (!is_space(line.ptr[i]) && is_space(line.ptr[i + 1]));
    return count;
}

/*
 * Counts lines and marks, and also what cmark-gfm 0.29.0.gfm.6 multiplies: it pads each row of a table to
 * the widest, walks every open list for each line, copies a reference's address for each use, and searches
 * the rest of a paragraph for the end of each image or declaration.
 */
static bool check_size(struct str text, const char *path, struct err *err)
{
    size_t work = 0, columns = 0, containers = 0, searches = 0, brackets = 0, longest_reference = 0;
    for (struct str line; work <= OUTLINE_MAX_MARKS && str_next(&text, '\n', &line);) {
        line = str_trim(line);
        size_t openings = 0;
        for (size_t i = 0; i + 1 < line.len; i++)
            openings += (line.ptr[i] == '!' && line.ptr[i + 1] == '[') ||
                        (line.ptr[i] == '<' && is_one_of(line.ptr[i + 1], "!?"));
        searches = line.len && !count_containers(line) ? searches + openings : openings;
        columns = line.len ? MAX(columns, count_bytes(line, "|")) : 0;
        containers = line.len ? count_containers(line) : containers;
        brackets += count_bytes(line, "[");
        if (str_starts(line, STR("[")) && str_contains(line, STR("]:")))
            longest_reference = MAX(longest_reference, line.len);
        work += 1 + count_bytes(line, "[<*_`~&\\") + columns + containers +
                openings * searches / SEARCH_STEPS_PER_MARK;
    }
    return work + brackets * longest_reference / BYTES_PER_MARK <= OUTLINE_MAX_MARKS ||
           fail(err, ERR_TOO_LARGE, "%s has more than %d lines, marks and cells of Markdown", path,
                OUTLINE_MAX_MARKS);
}

bool outline_read(struct arena *arena, const char *path, struct outline *outline, struct err *err)
{
    struct str text;
    if (!file_read(arena, path, DOCTOR_MAX_TEXT_BYTES, &text, err) || !check_size(text, path, err))
        return false;
    text = utf8_skip_bom(text);
    cmark_gfm_core_extensions_ensure_registered();
    AUTO(parser_free) cmark_parser *parser = cmark_parser_new(CMARK_OPT_FOOTNOTES | CMARK_OPT_SOURCEPOS);
    LIST_EACH (name, LIST("table", "strikethrough"))
        cmark_parser_attach_syntax_extension(parser, cmark_find_syntax_extension(name));
    *outline = (struct outline){ .has_front_matter = skip_front_matter(parser, &text) };
    cmark_parser_feed(parser, text.ptr, text.len);
    AUTO(tree_free) cmark_node *root = cmark_parser_finish(parser);
    AUTO(iterator_free) cmark_iter *iterator = cmark_iter_new(root);
    struct part part;
    for (cmark_event_type event; (event = cmark_iter_next(iterator)) != CMARK_EVENT_DONE;)
        if (event == CMARK_EVENT_ENTER && read_part(arena, cmark_iter_get_node(iterator), &part))
            VEC_PUSH(arena, &outline->parts, part);
    return true;
}

struct str heading_slug(struct arena *arena, struct str heading)
{
    struct buf slug = { arena };
    while (heading.len) {
        uint32_t c = utf8_next(&heading);
        enum unicode_class kind = unicode_class(c);
        if (c == ' ' || c == '-' || c == '_' || kind == UNICODE_LETTER || kind == UNICODE_ACCENT)
            utf8_add(&slug, c == ' ' ? '-' : unicode_lower(c));
    }
    return buf_str(&slug);
}
