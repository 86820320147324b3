#include "anchor/commands/anchor_edit.h"

#include "base/text/utf8.h"
#include "formats/yaml.h"

struct editor {
    struct arena *arena;
    struct strings lines;
    const char *newline;
    struct buf out;
};

static size_t indent_of(const char *line)
{
    return strspn(line, " ");
}

static bool has_content(const char *line)
{
    return str_trim(str_of(line)).len && line[indent_of(line)] != '#';
}

/* The index after the last line that belongs under this one. A key's list need not be indented. */
static size_t block_end(const struct editor *editor, size_t first)
{
    const char *opening = editor->lines.items[first];
    size_t end = first + 1, indent = indent_of(opening);
    for (size_t i = end; i < editor->lines.count; i++) {
        const char *line = editor->lines.items[i];
        if (!has_content(line))
            continue;
        if (indent_of(line) < indent ||
            (indent_of(line) == indent && (opening[indent] == '-' || !is_one_of(line[indent], "-]"))))
            break;
        end = i + 1;
    }
    return end;
}

static void copy_lines(struct editor *editor, size_t start, size_t end)
{
    for (size_t i = start; i < end; i++)
        buf_printf(&editor->out, "%s%s", editor->lines.items[i], editor->newline);
}

/* The comments of lines that are written anew move above them. A '#' inside one of the values is none. */
static void copy_comments(struct editor *editor, size_t start, size_t end, const struct json *values)
{
    struct str content = json_dump(editor->arena, values, JSON_COMPACT);
    for (size_t i = start; i < end; i++) {
        const char *line = editor->lines.items[i];
        for (const char *mark = strchr(line, '#'); mark; mark = strchr(mark + 1, '#')) {
            if ((mark > line && !is_space(mark[-1])) ||
                str_contains(content, (struct str){ mark, strcspn(mark, "\"'\\") }))
                continue;
            buf_printf(&editor->out, "%*s%s%s", (int)indent_of(editor->lines.items[start]), "", mark,
                       editor->newline);
            break;
        }
    }
}

/* JSON is YAML too, so each value is written as JSON. */
static void write_boundary(struct editor *editor, const struct json *boundary, int indent)
{
    struct arena *arena = editor->arena;
    if (!json_is(boundary, JSON_OBJECT))
        buf_printf(&editor->out, "%*s- %s%s", indent, "", json_dump(arena, boundary, JSON_COMPACT).ptr,
                   editor->newline);
    JSON_EACH_MEMBER (member, boundary) {
        bool is_list = json_is(member->value, JSON_ARRAY) && member->value->count;
        buf_printf(&editor->out, "%*s%s %s:%s%s%s", indent, "", member == boundary->items ? "-" : " ",
                   member->key.ptr, is_list ? "" : " ",
                   is_list ? "" : json_dump(arena, member->value, JSON_COMPACT).ptr, editor->newline);
        JSON_EACH (item, is_list ? member->value : NULL)
            buf_printf(&editor->out, "%*s    - %s%s", indent, "", json_dump(arena, item, JSON_COMPACT).ptr,
                       editor->newline);
    }
}

static size_t boundaries_line(const struct editor *editor)
{
    size_t line = 0;
    while (line < editor->lines.count && !starts_with(editor->lines.items[line], "boundaries:"))
        line++;
    return line;
}

/* Writes the one boundary anew if it has lines of its own, and otherwise all of them. */
static void rewrite(struct editor *editor, const struct json *boundaries, const struct json *changed)
{
    size_t start = changed->line - 1;
    const char *line = start < editor->lines.count ? editor->lines.items[start] : "";
    bool alone = starts_with(line + indent_of(line), "- ");
    start = alone ? start : boundaries_line(editor);
    if (start == editor->lines.count)
        return;
    size_t end = block_end(editor, start);
    copy_lines(editor, 0, start);
    copy_comments(editor, start, end, alone ? changed : boundaries);
    if (alone) {
        write_boundary(editor, changed, (int)indent_of(line));
    } else {
        buf_printf(&editor->out, "boundaries:%s", editor->newline);
        JSON_EACH (boundary, boundaries)
            write_boundary(editor, boundary, 2);
    }
    copy_lines(editor, end, editor->lines.count);
}

/* The items of a list, which may be one bare item, apart from any that equals `unwanted`. */
static struct json *items_without(struct arena *arena, const struct json *list, const struct json *unwanted)
{
    struct json *items = json_new_array(arena);
    for (size_t i = 0; i < (json_is(list, JSON_ARRAY) ? list->count : 1); i++) {
        const struct json *item = json_is(list, JSON_ARRAY) ? json_at(list, i) : list;
        if (json_present(item) && !(unwanted && json_equal(item, unwanted)))
            json_push(items, item);
    }
    return items;
}

static struct json *with_example(struct arena *arena, const struct json *boundary, const struct json *example,
                                 bool crosses)
{
    struct json *changed = json_new_object(arena);
    changed->line = boundary->line;
    if (json_is(boundary, JSON_OBJECT))
        json_merge(changed, boundary);
    else
        json_set(changed, "text", boundary);
    const char *key = crosses ? "crosses" : "allows", *other = crosses ? "allows" : "crosses";
    json_push(json_set(changed, key, items_without(arena, json_get(changed, key), example)), example);
    if (json_get(changed, other))
        json_set(changed, other, items_without(arena, json_get(changed, other), example));
    return changed;
}

bool anchor_add_example(struct arena *arena, const struct anchor *anchor, size_t boundary,
                        const struct json *example, bool crosses, struct str *text, struct err *err)
{
    struct json *root = NULL, *reread = NULL;
    if (!yaml_parse(arena, anchor->path, anchor->text, &root, err))
        return false;
    struct json *boundaries =
        json_set(root, "boundaries", items_without(arena, json_get(root, "boundaries"), NULL));
    const struct json *changed = boundaries->items[boundary].value =
        with_example(arena, json_at(boundaries, boundary), example, crosses);

    struct editor editor = { arena, .newline = str_contains(anchor->text, STR("\r\n")) ? "\r\n" : "\n",
                             .out = { arena } };
    struct str rest = utf8_skip_bom(anchor->text);
    if (str_starts(str_trim(rest), STR("{"))) {
        buf_printf(&editor.out, "%s\n", json_dump(arena, root, JSON_PRETTY).ptr);
    } else {
        for (struct str line; str_next_line(&rest, &line);)
            strings_add(arena, &editor.lines, str_dup(arena, line));
        rewrite(&editor, boundaries, changed);
    }
    *text = buf_str(&editor.out);
    /* YAML has more forms than this follows, so the result must prove that it means what it should. */
    if (yaml_parse(arena, anchor->path, *text, &reread, NULL) && json_equal(reread, root))
        return true;
    return fail(err, ERR_INPUT,
                "%s is written in a way that cannot be edited safely; add this under the boundary's '%s': %s",
                anchor->path, crosses ? "crosses" : "allows", json_dump(arena, example, JSON_COMPACT).ptr);
}
