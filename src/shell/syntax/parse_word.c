/* Words: quotes, escapes and expansions. */
#include "base/text/utf8.h"
#include "shell/syntax/parser.h"

enum context { IN_WORD, IN_QUOTES, IN_HEREDOC, IN_BRACES, IN_QUOTED_BRACES };

static void parse_parts(struct parser *parser, struct word *word, enum context context);

static void add_text(struct arena *arena, struct word *word, struct str text, bool quoted)
{
    struct part *last = VEC_LAST(&word->parts);
    if (last && last->kind == PART_TEXT && last->quoted == quoted &&
        last->text.ptr + last->text.len == text.ptr)
        last->text.len += text.len;
    else
        VEC_PUSH(arena, &word->parts, (struct part){ PART_TEXT, quoted, text });
}

struct word *word_of_text(struct arena *arena, struct str text, bool quoted)
{
    struct word *word = ARENA_NEW(arena, struct word);
    add_text(arena, word, text, quoted);
    return word;
}

struct str word_literal(const struct word *word)
{
    bool plain =
        word && word->parts.count == 1 && word->parts.items->kind == PART_TEXT && !word->parts.items->quoted;
    return plain ? word->parts.items->text : (struct str){ 0 };
}

size_t syntax_name_length(struct str text)
{
    size_t len = 0;
    while (len < text.len &&
           (is_alpha(text.ptr[len]) || text.ptr[len] == '_' || (len && is_digit(text.ptr[len]))))
        len++;
    return len;
}

size_t syntax_range_length(struct str text)
{
    size_t len = 1, dashes = 0;
    if (!str_starts(text, STR("<")))
        return 0;
    for (; len < text.len && (is_digit(text.ptr[len]) || text.ptr[len] == '-'); len++)
        dashes += text.ptr[len] == '-';
    return dashes == 1 && len < text.len && text.ptr[len] == '>' ? len + 1 : 0;
}

/* From an opening bracket to its partner, inclusive; 0 if it has none. */
static size_t balanced_length(struct str text, char open, char close)
{
    for (size_t i = 0, depth = 0; i < text.len; i++) {
        if (text.ptr[i] == '\\')
            i++;
        else if (text.ptr[i] == open && ++depth > SYNTAX_MAX_DEPTH)
            break;
        else if (text.ptr[i] == close && --depth == 0)
            return i + 1;
    }
    return 0;
}

bool parser_take_arithmetic(struct parser *parser, struct str *expression)
{
    size_t inner =
        str_starts(parser->rest, STR("((")) ? balanced_length(str_from(parser->rest, 1), '(', ')') : 0;
    if (!inner || parser_peek(parser, inner + 1) != ')')
        return false;
    *expression = parser_take(parser, inner + 2);
    return true;
}

static struct str take_through(struct parser *parser, char quote, bool escapes)
{
    size_t len = 0;
    while (len < parser->rest.len && parser->rest.ptr[len] != quote)
        len += escapes && parser->rest.ptr[len] == '\\' ? 2 : 1;
    struct str text = parser_take(parser, len);
    parser_expect(parser, (char[]){ quote, '\0' });
    return text;
}

static uint32_t take_number(struct str *text, int base, size_t max_digits)
{
    char digits[9] = { 0 }, *end = NULL;
    memcpy(digits, text->ptr, MIN(text->len, max_digits));
    uint32_t number = (uint32_t)strtoul(digits, &end, base);
    *text = str_from(*text, (size_t)(end - digits));
    return number;
}

struct str syntax_unescape(struct arena *arena, struct str text)
{
    static const char letters[] = "abefnrtv", controls[] = "\a\b\033\f\n\r\t\v";
    struct buf out = { arena };
    for (size_t at; (at = str_find(text, STR("\\"))) != STR_NOT_FOUND && at + 1 < text.len;) {
        buf_add(&out, str_slice(text, 0, at));
        char c = text.ptr[at + 1];
        bool octal = c >= '0' && c <= '7';
        text = str_from(text, at + (octal ? 1 : 2));
        if (octal || c == 'x')
            buf_putc(&out, (char)take_number(&text, octal ? 8 : 16, octal ? 3 : 2));
        else if (c == 'u' || c == 'U')
            utf8_add(&out, take_number(&text, 16, c == 'u' ? 4 : 8));
        else if (is_one_of(c, letters))
            buf_putc(&out, controls[strchr(letters, c) - letters]);
        else
            buf_printf(&out, "%s%c", is_one_of(c, "\\'\"") ? "" : "\\", c);
    }
    buf_add(&out, text);
    return buf_str(&out);
}

static struct node *parse_parenthesised(struct parser *parser)
{
    /* A heredoc that is pending outside is not ended by a newline in here. */
    struct parser inner = { parser->arena, parser->rest, parser->depth, parser->dialect };
    struct node *body = parse_list(&inner);
    parser_expect(&inner, ")");
    parser->rest = inner.rest;
    parser->failed = inner.failed;
    return body;
}

static struct node *parse_backquoted(struct parser *parser, bool quoted)
{
    struct str text = take_through(parser, '`', true);
    struct buf source = { parser->arena };
    for (size_t i = 0; i < text.len; i++) {
        i +=
            text.ptr[i] == '\\' && i + 1 < text.len && is_one_of(text.ptr[i + 1], quoted ? "$`\\\"" : "$`\\");
        buf_putc(&source, text.ptr[i]);
    }
    struct parser inner = { parser->arena, buf_str(&source), parser->depth, parser->dialect };
    struct node *body = parse_list(&inner);
    parser->failed = parser->failed || inner.failed || inner.rest.len;
    return body;
}

/* Before a name in zsh: "=" splits its value, "~" makes that a pattern, and "^" combines it with the word. */
static void take_zsh_flags(struct parser *parser, struct part *part)
{
    size_t len = 0;
    while (parser_is_zsh(parser) && len < 3 && is_one_of(parser_peek(parser, len), "=~^"))
        len++;
    if (!syntax_name_length(str_from(parser->rest, len)) && !is_digit(parser_peek(parser, len)))
        return;
    struct str flags = parser_take(parser, len);
    part->splits = str_contains(flags, STR("="));
    part->globs = str_contains(flags, STR("~"));
    if (str_contains(flags, STR("^")))
        part->kind = PART_OPAQUE;
}

static void take_modifiers(struct parser *parser, struct part *part)
{
    size_t len = 0;
    while (parser_is_zsh(parser) && parser_peek(parser, len) == ':' &&
           is_one_of(parser_peek(parser, len + 1), "aAcehlPqQrstu"))
        len += 2;
    part->modifiers = parser_take(parser, len);
}

/* In zsh a subscript and modifiers need no braces. */
static struct part parse_bare(struct parser *parser, struct part part, size_t name_len)
{
    part.text = parser_take(parser, name_len);
    if (parser_is_zsh(parser) && parser_peek(parser, 0) == '[' && !is_digit(*part.text.ptr))
        part.subscript = parser_take(parser, balanced_length(parser->rest, '[', ']'));
    take_modifiers(parser, &part);
    return part;
}

/* `rest` follows the name in ${name:0:8}, ${name: -4} or ${name^^}. */
static size_t bytes_kept_by(struct str rest)
{
    struct str range = str_slice(rest, 0, 32), offset = { 0 };
    int64_t number = 0;
    range = str_slice(range, 0, str_find(range, STR("}")));
    if (!str_skip(&range, STR(":")) || !str_next(&range, ':', &offset))
        return SIZE_MAX;
    offset = str_trim(offset);
    if (!range.len && (str_skip(&offset, STR("-")) || str_skip(&offset, STR("(-"))))
        range = str_slice(offset, 0, str_find(offset, STR(")")));
    return str_to_int(str_trim(range), &number) && number >= 0 ? (size_t)number : SIZE_MAX;
}

static struct part parse_braced(struct parser *parser, bool quoted)
{
    struct part part = { PART_VARIABLE, quoted };
    take_zsh_flags(parser, &part);
    size_t pointer_len = syntax_name_length(str_from(parser->rest, 1));
    part.is_indirect =
        pointer_len && is_one_of(parser_peek(parser, 1 + pointer_len), "}:-+") && parser_accept(parser, "!");
    if (is_one_of(parser_peek(parser, 0), "#!") && parser_peek(parser, 1) != '}') {
        part.kind = PART_OPAQUE;
        parser_take(parser, 1);
    }
    size_t len = syntax_name_length(parser->rest);
    while (is_digit(parser_peek(parser, len)))
        len++;
    part.text = parser_take(parser, len ? len : is_one_of(parser_peek(parser, 0), "@*#?$!-"));
    if (parser_peek(parser, 0) == '[')
        part.subscript = parser_take(parser, balanced_length(parser->rest, '[', ']'));
    take_modifiers(parser, &part);
    LIST_EACH (operation, LIST(":-", ":=", ":+", ":?", "##", "%%", "//", "-", "=", "+", "?", "#", "%", "/"))
        if (!part.operation.len && parser_accept(parser, operation))
            part.operation = str_of(operation);
    if (!part.operation.len && parser_peek(parser, 0) != '}' && part.kind != PART_OPAQUE) {
        part.kind = PART_OPAQUE;
        part.kept_bytes = len ? bytes_kept_by(parser->rest) : 0;
    }
    part.operand = ARENA_NEW(parser->arena, struct word);
    bool takes_pattern = part.operation.len && is_one_of(*part.operation.ptr, "#%/");
    parse_parts(parser, part.operand, quoted && !takes_pattern ? IN_QUOTED_BRACES : IN_BRACES);
    parser_expect(parser, "}");
    return part;
}

/* After the "$". */
static struct part parse_expansion(struct parser *parser, bool quoted)
{
    struct part variable = { PART_VARIABLE, quoted };
    take_zsh_flags(parser, &variable);
    size_t len = syntax_name_length(parser->rest);
    struct str expression;
    if (parser_take_arithmetic(parser, &expression))
        return (struct part){ PART_ARITHMETIC, quoted, expression };
    if (parser_accept(parser, "("))
        return (struct part){ .kind = PART_COMMAND, .quoted = quoted, .body = parse_parenthesised(parser) };
    if (parser_accept(parser, "{"))
        return parse_braced(parser, quoted);
    if (len || is_one_of(parser_peek(parser, 0), "@*#?$!-0123456789"))
        return parse_bare(parser, variable, MAX(len, 1));
    if (!quoted && parser_accept(parser, "'"))
        return (struct part){ PART_TEXT, true,
                              syntax_unescape(parser->arena, take_through(parser, '\'', true)) };
    return (struct part){ PART_TEXT, true, !quoted && parser_peek(parser, 0) == '"' ? STR("") : STR("$") };
}

static void parse_escape(struct parser *parser, struct word *word, enum context context)
{
    char next = parser_peek(parser, 1);
    bool escapes = context == IN_WORD || context == IN_BRACES || is_one_of(next, "$`\\\n") ||
                   (next == '"' && context != IN_HEREDOC) || (next == '}' && context == IN_QUOTED_BRACES);
    if (escapes && next)
        parser_take(parser, 1);
    struct str text = parser_take(parser, 1);
    if (next != '\n')
        add_text(parser->arena, word, text, true);
}

/* The length of the group, qualifiers or range of numbers that stands here in a word of zsh, or 0. */
static size_t zsh_pattern_length(const struct parser *parser)
{
    if (!parser_is_zsh(parser))
        return 0;
    if (parser_peek(parser, 0) != '(')
        return syntax_range_length(parser->rest);
    return parser->in_arguments && parser_peek(parser, 1) != ')' ? balanced_length(parser->rest, '(', ')')
                                                                 : 0;
}

static void parse_zsh_pattern(struct parser *parser, struct word *word)
{
    struct str text = parser_take(parser, zsh_pattern_length(parser));
    bool expands = false;
    for (size_t i = 0; i < text.len; i++)
        expands = expands || is_one_of(text.ptr[i], "$`'\"\\");
    if (expands)
        VEC_PUSH(parser->arena, &word->parts, (struct part){ PART_OPAQUE });
    else
        add_text(parser->arena, word, text, false);
}

static bool at_process(const struct parser *parser, const struct word *word)
{
    bool is_file = parser_is_zsh(parser) && parser_peek(parser, 0) == '=' && word && !word->parts.count;
    return (is_file || is_one_of(parser_peek(parser, 0), "<>")) && parser_peek(parser, 1) == '(';
}

static bool at_end(const struct parser *parser, enum context context)
{
    char c = parser_peek(parser, 0);
    if (parser->failed || !parser->rest.len || context == IN_HEREDOC)
        return parser->failed || !parser->rest.len;
    if (context == IN_WORD)
        return ends_word(c) && !at_process(parser, NULL) && !zsh_pattern_length(parser);
    return c == (context == IN_QUOTES ? '"' : '}');
}

static void parse_double_quoted(struct parser *parser, struct word *word)
{
    size_t before = parser->rest.len;
    parse_parts(parser, word, IN_QUOTES);
    if (parser->rest.len == before)
        add_text(parser->arena, word, STR(""), true);
    parser_expect(parser, "\"");
}

static size_t plain_length(const struct parser *parser)
{
    size_t len = 1;
    if (!parser_is_zsh(parser) && is_one_of(parser_peek(parser, 0), "?*+@!") && parser_peek(parser, 1) == '(')
        return 1 + balanced_length(str_from(parser->rest, 1), '(', ')'); /* an extended glob */
    while (is_alnum(parser_peek(parser, len)))
        len++;
    return len;
}

static void parse_parts(struct parser *parser, struct word *word, enum context context)
{
    struct arena *arena = parser->arena;
    bool quoted = context != IN_WORD && context != IN_BRACES;
    parser->failed = parser->failed || ++parser->depth > SYNTAX_MAX_DEPTH;
    while (!at_end(parser, context)) {
        char c = parser_peek(parser, 0);
        if (c == '\\')
            parse_escape(parser, word, context);
        else if (c == '$' && parser_accept(parser, "$"))
            VEC_PUSH(arena, &word->parts, parse_expansion(parser, quoted));
        else if (c == '`' && parser_accept(parser, "`"))
            VEC_PUSH(arena, &word->parts,
                     (struct part){
                         .kind = PART_COMMAND, .quoted = quoted, .body = parse_backquoted(parser, quoted) });
        else if (c == '\'' && !quoted && parser_accept(parser, "'"))
            add_text(arena, word, take_through(parser, '\'', false), true);
        else if (c == '"' && context != IN_HEREDOC && parser_accept(parser, "\""))
            parse_double_quoted(parser, word);
        else if (context == IN_WORD && zsh_pattern_length(parser))
            parse_zsh_pattern(parser, word);
        else if (context == IN_WORD && at_process(parser, word) && parser_take(parser, 2).len)
            VEC_PUSH(
                arena, &word->parts,
                (struct part){ .kind = PART_PROCESS, .quoted = true, .body = parse_parenthesised(parser) });
        else
            add_text(arena, word, parser_take(parser, context == IN_WORD ? plain_length(parser) : 1), quoted);
    }
    parser->depth--;
}

struct word *parse_word(struct parser *parser)
{
    if (at_end(parser, IN_WORD))
        return NULL;
    struct word *word = ARENA_NEW(parser->arena, struct word);
    parse_parts(parser, word, IN_WORD);
    return word;
}

struct word *parse_heredoc_body(struct parser *parser, struct str body, bool quoted)
{
    struct parser inner = { parser->arena, body, parser->depth, parser->dialect };
    struct word *word = word_of_text(parser->arena, quoted ? body : STR(""), true);
    if (!quoted)
        parse_parts(&inner, word, IN_HEREDOC);
    /* Bash finds a fault in a body only when it expands it, and then runs nothing of it. */
    return inner.failed ? word_of_text(parser->arena, body, true) : word;
}
