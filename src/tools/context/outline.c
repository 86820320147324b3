#include "tools/context/outline.h"

#include "tools/context/query.h"

#define PASSAGE_MIN_LINES 4
#define PASSAGE_SOFT_LINES 30 /* from here an empty line ends it */
#define PASSAGE_MAX_LINES 50
#define PASSAGE_MAX_BYTES 2400
#define LEAST_SETTINGS 3 /* in a list of flags, and as many more for each branch */
#define MAX_DEFINITION_INDENT 8

static struct str take_name(struct str *rest)
{
    struct str name = { rest->ptr };
    while (name.len < rest->len && is_name_char(name.ptr[name.len]))
        name.len++;
    *rest = str_from(*rest, name.len);
    while (rest->len && *rest->ptr == ' ')
        *rest = str_from(*rest, 1);
    return name;
}

static bool is_among(struct str word, const char *words)
{
    char text[16] = "";
    return word.len && word.len < sizeof text && among(memcpy(text, word.ptr, word.len), words);
}

/* `TYPE name(...)`, as C, Java and their kin write it. `code` has no indentation. */
static struct str typed_function_name(struct str code, bool indented)
{
    const char *open = memchr(code.ptr, '(', code.len), *start = open;
    char last = code.ptr[code.len - 1];
    if (!open || last == ';' || (indented && last != '{') || memchr(code.ptr, '=', (size_t)(open - code.ptr)))
        return (struct str){ 0 };
    while (start > code.ptr && is_name_char(start[-1]))
        start--;
    return start > code.ptr && start[-1] == '.' ? (struct str){ 0 }
                                                : (struct str){ start, (size_t)(open - start) };
}

/* The name that a line defines, or nothing. */
static struct str defined_name(struct str code, size_t indent)
{
    struct str rest = code;
    str_skip(&rest, STR("#"));
    struct str word = take_name(&rest);
    /* The commonest lines are `a = b`, `a.b` and `a(b);`. */
    if (!word.len ||
        (indent && (!rest.len || !is_name_char(*rest.ptr)) && code.ptr[code.len - 1] != '{' &&
         !str_eq(word, STR("pub"))) ||
        is_among(word, "if for while switch return else elif case do catch with assert raise goto"))
        return (struct str){ 0 };
    while (is_among(word, "pub export default async public private protected static abstract final unsafe "
                          "typedef local data sealed open"))
        word = str_skip(&rest, STR("(crate) ")) || rest.len ? take_name(&rest) : (struct str){ 0 };
    if (str_eq(word, STR("func")) && str_starts(rest, STR("(")) && str_contains(rest, STR(") ")))
        rest = str_from(rest, str_find(rest, STR(") ")) + 2);
    if (is_among(word, "def defp defmodule class fn func fun function interface trait impl module object "
                       "proc sub define") ||
        (!indent && is_among(word, "type let var const val") && !str_ends(code, STR(")")) &&
         !str_ends(code, STR(") {"))))
        return take_name(&rest);
    if (*code.ptr == '#')
        return (struct str){ 0 };
    if (is_among(word, "struct enum union") && code.ptr[code.len - 1] == '{' &&
        !memchr(code.ptr, '(', code.len))
        return take_name(&rest);
    return !indent && str_starts(rest, STR("= ")) ? word : typed_function_name(code, indent > 0);
}

static bool is_import(struct str code)
{
    LIST_EACH (start, is_one_of(*code.ptr, "if#ur}")
                          ? LIST("import ", "from ", "#include", "use ", "require", "} from ")
                          : NULL)
        if (str_starts(code, str_of(start)))
            return true;
    return false;
}

static bool quotes_flag(struct str code)
{
    for (const char *dash; (dash = memchr(code.ptr, '-', code.len));) {
        bool quoted = dash > code.ptr && (dash[-1] == '"' || dash[-1] == '\'');
        code = str_from(code, (size_t)(dash - code.ptr) + 1);
        if (quoted && code.len > 1 && code.ptr[0] == '-' && is_alpha(code.ptr[1]))
            return true;
    }
    return false;
}

/* It holds the spelling of a command-line flag or its help, or gives a name a constant value. */
static bool declares_setting(struct str code)
{
    if (quotes_flag(code))
        return true;
    LIST_EACH (start, is_one_of(*code.ptr, "h\"fcD#.")
                          ? LIST("help=", "\"help\":", "flag.", "flags.", "cmd.Flags()", "DEFINE_", "#[arg(",
                                 "#[clap(", ".option(")
                          : NULL)
        if (str_starts(code, str_of(start)))
            return true;
    while (code.len && is_one_of(code.ptr[code.len - 1], ",;"))
        code.len--;
    size_t value = str_after_last(code, ' ');
    if (value < 3 || !is_one_of(code.ptr[value - 2], "=:") || is_one_of(code.ptr[value - 3], "=!<>+-|&"))
        return false;
    struct str word = str_from(code, value);
    return word.len &&
           (is_digit(*word.ptr) || is_among(word, "True False None true false null nil [] {} \"\" ''"));
}

static bool decides(struct str code)
{
    LIST_EACH (start, is_one_of(*code.ptr, "iefwrs}") ? LIST("if ", "if(", "elif ", "else", "} else", "for ",
                                                             "while ", "return ", "raise ", "switch ")
                                                      : NULL)
        if (str_starts(code, str_of(start)))
            return true;
    return false;
}

bool passage_lists_flags(const struct outline *outline, const struct passage *passage)
{
    size_t lines = 0, settings = 0, decisions = 0;
    for (uint32_t line = passage->first; line < passage->end; line++) {
        if (decisions && settings + (passage->end - line) < LEAST_SETTINGS * (decisions + 1))
            return false;
        struct str code = str_trim(outline_lines(outline, line, line + 1));
        if (!code.len)
            continue;
        bool declares = declares_setting(code);
        lines += declares || !is_one_of(*code.ptr, "#/*");
        settings += declares;
        decisions += decides(code);
    }
    /* A short passage may be one setting and its comment. */
    return settings >= LEAST_SETTINGS * (decisions + 1) || (!decisions && 2 * settings > lines);
}

static void end_passage(struct arena *arena, struct outline *outline, uint32_t end)
{
    uint32_t first = outline->passages.count ? VEC_LAST(&outline->passages)->end : 0;
    if (end > first)
        VEC_PUSH(arena, &outline->passages,
                 (struct passage){ .first = first, .end = end, .best_line = first });
}

struct outline outline_of(struct arena *arena, struct str text, enum file_kind kind)
{
    struct outline outline = { text };
    uint32_t number = 0, first = 0,
             preamble = 0; /* where the comments and decorators above this line start */
    for (struct str rest = text, line; str_next(&rest, '\n', &line); number++) {
        VEC_PUSH(arena, &outline.line_starts, (uint32_t)(line.ptr - text.ptr));
        struct str code = str_trim(line), name = { 0 };
        size_t indent = (size_t)(code.ptr - line.ptr) * (*line.ptr == '\t' ? 4 : 1);
        if (kind == KIND_PROSE || kind == KIND_INSTRUCTIONS)
            name = code.len && *line.ptr == '#' ? code : name;
        else if (code.len && !indent && is_import(code))
            VEC_PUSH(arena, &outline.imports, code);
        else if (code.len && indent <= MAX_DEFINITION_INDENT)
            name = defined_name(code, indent);
        outline.branches += str_starts(code, STR("if ")) || str_starts(code, STR("if("));
        if (name.len)
            VEC_PUSH(arena, &outline.definitions,
                     (struct definition){ .line = number,
                                          .offset = (uint32_t)(name.ptr - text.ptr),
                                          .name_len = (uint32_t)name.len });
        if (name.len && preamble >= first + PASSAGE_MIN_LINES)
            end_passage(arena, &outline, first = preamble);
        else if (number - first >= (code.len ? PASSAGE_MAX_LINES : PASSAGE_SOFT_LINES) ||
                 (size_t)(line.ptr - text.ptr) + line.len - outline.line_starts.items[first] >
                     PASSAGE_MAX_BYTES)
            end_passage(arena, &outline, first = number);
        preamble = code.len && !name.len && is_one_of(*code.ptr, "/*#@") ? preamble : number + 1;
    }
    VEC_PUSH(arena, &outline.line_starts, (uint32_t)text.len);
    end_passage(arena, &outline, number);
    return outline;
}
