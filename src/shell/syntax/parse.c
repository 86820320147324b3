/* Statements: the grammar of Bash's manual, section 3.2, and zsh's short forms, by recursive descent. */
#include "base/buf.h"
#include "shell/syntax/parser.h"

static struct node *parse_command(struct parser *parser);

static struct node *new_node(struct parser *parser, enum node_kind kind)
{
    struct node *node = ARENA_NEW(parser->arena, struct node);
    node->kind = kind;
    node->start = parser->rest.ptr;
    return node;
}

static void add_child(struct parser *parser, struct node *node, struct node *child)
{
    VEC_PUSH(parser->arena, &node->children, child);
}

static void skip_blanks(struct parser *parser)
{
    while (parser_accept(parser, " ") || parser_accept(parser, "\t") || parser_accept(parser, "\\\n"))
        ;
    if (parser_peek(parser, 0) == '#')
        parser_take(parser, str_find(parser->rest, STR("\n")));
}

static void read_heredoc(struct parser *parser, const struct heredoc *heredoc)
{
    struct buf body = { parser->arena };
    for (struct str line; str_next(&parser->rest, '\n', &line);) {
        while (heredoc->strip_tabs && str_skip(&line, STR("\t")))
            ;
        if (str_eq(line, heredoc->delimiter))
            break;
        /* Bash also ends the body at "EOF)" when that closes a substitution. */
        if (str_starts(line, heredoc->delimiter) &&
            str_starts(str_from(line, heredoc->delimiter.len), STR(")"))) {
            const char *next = line.ptr + heredoc->delimiter.len;
            parser->rest = (struct str){ next, (size_t)(parser->rest.ptr + parser->rest.len - next) };
            break;
        }
        buf_add(&body, line);
        buf_putc(&body, '\n');
    }
    heredoc->redirect->target = parse_heredoc_body(parser, buf_str(&body), heredoc->quoted);
}

static bool accept_newline(struct parser *parser)
{
    skip_blanks(parser);
    if (!parser_accept(parser, "\n"))
        return false;
    VEC_EACH (heredoc, &parser->heredocs)
        read_heredoc(parser, heredoc);
    parser->heredocs.count = 0;
    return true;
}

static void skip_newlines(struct parser *parser)
{
    while (accept_newline(parser))
        ;
}

static bool at_keyword(const struct parser *parser, const char *keyword)
{
    return parser_peek(parser, 0) == *keyword && str_starts(parser->rest, str_of(keyword)) &&
           ends_word(parser_peek(parser, strlen(keyword)));
}

static bool accept_keyword(struct parser *parser, const char *keyword)
{
    skip_blanks(parser);
    return at_keyword(parser, keyword) && parser_accept(parser, keyword);
}

static void expect_keyword(struct parser *parser, const char *keyword)
{
    parser->failed = !accept_keyword(parser, keyword);
}

static struct word *next_word(struct parser *parser)
{
    skip_blanks(parser);
    return parse_word(parser);
}

static struct word *next_argument(struct parser *parser)
{
    parser->in_arguments = true;
    struct word *word = next_word(parser);
    parser->in_arguments = false;
    return word;
}

static struct word *expect_word(struct parser *parser)
{
    struct word *word = next_word(parser);
    parser->failed = parser->failed || !word;
    return word ? word : word_of_text(parser->arena, STR(""), true);
}

static void await_heredoc(struct parser *parser, struct redirect *redirect, bool strip_tabs)
{
    struct heredoc heredoc = { redirect, .strip_tabs = strip_tabs };
    struct buf delimiter = { parser->arena };
    VEC_EACH (part, &redirect->target->parts) {
        buf_puts(&delimiter, part->kind == PART_VARIABLE ? "$" : "");
        buf_add(&delimiter, part->text);
        heredoc.quoted = heredoc.quoted || part->quoted;
    }
    heredoc.delimiter = buf_str(&delimiter);
    redirect->target = word_of_text(parser->arena, STR(""), true);
    VEC_PUSH(parser->arena, &parser->heredocs, heredoc);
}

static bool accept_redirect(struct parser *parser, struct node *node)
{
    static const struct {
        const char *sign;
        enum redirect_kind kind;
    } forms[] = {
        { "<<<", REDIRECT_TEXT },     { "<<-", REDIRECT_TEXT },     { "<<", REDIRECT_TEXT },
        { "&>>", REDIRECT_APPEND },   { ">>&", REDIRECT_APPEND },   { ">>", REDIRECT_APPEND },
        { "<>", REDIRECT_APPEND },    { "&>", REDIRECT_WRITE },     { ">|", REDIRECT_WRITE },
        { ">&", REDIRECT_DUPLICATE }, { "<&", REDIRECT_DUPLICATE }, { ">", REDIRECT_WRITE },
        { "<", REDIRECT_READ },
    };
    skip_blanks(parser);
    size_t digits = 0;
    while (digits < 4 && is_digit(parser_peek(parser, digits)))
        digits++;
    struct str rest = str_from(parser->rest, digits);
    if (parser->failed || str_starts(rest, STR("<(")) || str_starts(rest, STR(">(")) ||
        (parser_is_zsh(parser) && syntax_range_length(rest)) || (digits && str_starts(rest, STR("&"))))
        return false;
    for (size_t i = 0; i < ARRAY_SIZE(forms); i++) {
        const char *sign = forms[i].sign;
        if (!str_skip(&rest, str_of(sign)))
            continue;
        int64_t fd = *sign != '<';
        str_to_int(str_slice(parser->rest, 0, digits), &fd);
        parser->rest = rest;
        if (parser_is_zsh(parser) && strchr(sign, '>') && is_one_of(parser_peek(parser, 0), "!|"))
            parser_take(parser, 1); /* It writes even where the shell was told not to. */
        struct redirect *redirect = ARENA_NEW(parser->arena, struct redirect);
        parser->in_arguments = true;
        *redirect = (struct redirect){ forms[i].kind, (int)fd, expect_word(parser) };
        parser->in_arguments = false;
        if (equal(sign, "<<<"))
            VEC_PUSH(parser->arena, &redirect->target->parts, (struct part){ PART_TEXT, true, STR("\n") });
        if (among(sign, "<< <<-"))
            await_heredoc(parser, redirect, equal(sign, "<<-"));
        VEC_PUSH(parser->arena, &node->redirects, redirect);
        return true;
    }
    return false;
}

static bool accept_assignment(struct parser *parser, struct node *node)
{
    size_t len = syntax_name_length(parser->rest);
    struct assignment assignment = { str_slice(parser->rest, 0, len) };
    struct str rest = str_from(parser->rest, len), subscript;
    bool element =
        str_starts(rest, STR("[")) && str_next(&rest, ']', &subscript) && !str_contains(subscript, STR("\n"));
    assignment.append = str_skip(&rest, STR("+")) || element;
    if (!len || !str_skip(&rest, STR("=")))
        return false;
    parser->rest = rest;
    assignment.is_element = element;
    assignment.array = element || parser_peek(parser, 0) == '(';
    if (parser_accept(parser, "(")) {
        for (struct word *word; skip_newlines(parser), (word = next_argument(parser));)
            VEC_PUSH(parser->arena, &assignment.values, word);
        parser_expect(parser, ")");
    } else {
        parser->in_arguments = true;
        struct word *word = parse_word(parser);
        parser->in_arguments = false;
        VEC_PUSH(parser->arena, &assignment.values, word ? word : word_of_text(parser->arena, STR(""), true));
    }
    VEC_PUSH(parser->arena, &node->assignments, assignment);
    return true;
}

static struct node *parse_function(struct parser *parser, struct str name)
{
    struct node *node = new_node(parser, NODE_FUNCTION);
    node->name = name;
    skip_newlines(parser);
    add_child(parser, node, parse_command(parser));
    return node;
}

static bool accept_empty_parentheses(struct parser *parser)
{
    struct str before = parser->rest;
    skip_blanks(parser);
    if (parser_accept(parser, "(") && (skip_blanks(parser), parser_accept(parser, ")")))
        return true;
    parser->rest = before;
    return false;
}

static bool declares(struct str name)
{
    LIST_EACH (builtin, LIST("export", "local", "declare", "typeset", "readonly"))
        if (str_eq(name, str_of(builtin)))
            return true;
    return false;
}

static struct node *parse_simple(struct parser *parser)
{
    struct node *node = new_node(parser, NODE_COMMAND);
    bool assigns = true;
    while (!parser->failed) {
        if (accept_redirect(parser, node) || (assigns && accept_assignment(parser, node)))
            continue;
        if (parser_is_zsh(parser) && at_keyword(parser, "}"))
            break;
        struct word *word = node->words.count ? next_argument(parser) : parse_word(parser);
        if (!word)
            break;
        if (!node->words.count && accept_empty_parentheses(parser))
            return parse_function(parser, word_literal(word));
        if (!node->words.count)
            assigns = declares(word_literal(word));
        VEC_PUSH(parser->arena, &node->words, word);
    }
    parser->failed = parser->failed || !(node->words.count + node->assignments.count + node->redirects.count);
    return node;
}

/* Between [[ and ]], the characters that elsewhere end a word are operators of the test. */
static struct node *parse_test(struct parser *parser)
{
    struct node *node = new_node(parser, NODE_TEST);
    while (skip_newlines(parser), !parser->failed && !accept_keyword(parser, "]]")) {
        struct word *word = parse_word(parser);
        parser->failed = parser->failed || !parser->rest.len;
        VEC_PUSH(parser->arena, &node->words,
                 word ? word : word_of_text(parser->arena, parser_take(parser, 1), true));
    }
    return node;
}

static struct node *parse_list_until(struct parser *parser, const char *keyword)
{
    struct node *list = parse_list(parser);
    expect_keyword(parser, keyword);
    return list;
}

static struct node *parse_if(struct parser *parser)
{
    struct node *node = new_node(parser, NODE_IF);
    do {
        add_child(parser, node, parse_list_until(parser, "then"));
        add_child(parser, node, parse_list(parser));
    } while (accept_keyword(parser, "elif"));
    if (accept_keyword(parser, "else"))
        add_child(parser, node, parse_list(parser));
    expect_keyword(parser, "fi");
    return node;
}

static struct node *parse_arithmetic(struct parser *parser)
{
    struct str expression;
    if (!parser_take_arithmetic(parser, &expression))
        return NULL;
    struct node *node = new_node(parser, NODE_ARITHMETIC);
    node->name = expression;
    return node;
}

static struct node *parse_while(struct parser *parser, bool negated)
{
    struct node *node = new_node(parser, NODE_WHILE);
    node->negated = negated;
    add_child(parser, node, parse_list_until(parser, "do"));
    add_child(parser, node, parse_list_until(parser, "done"));
    return node;
}

static struct word *all_arguments(struct parser *parser)
{
    struct word *word = ARENA_NEW(parser->arena, struct word);
    VEC_PUSH(parser->arena, &word->parts, (struct part){ PART_VARIABLE, true, STR("@") });
    return word;
}

static void parse_loop_words(struct parser *parser, struct node *node)
{
    bool is_short = parser_is_zsh(parser) && parser_accept(parser, "(");
    if (!is_short && !accept_keyword(parser, "in")) {
        VEC_PUSH(parser->arena, &node->words, all_arguments(parser));
        return;
    }
    for (struct word *word; (word = next_argument(parser));)
        VEC_PUSH(parser->arena, &node->words, word);
    if (is_short)
        parser_expect(parser, ")");
}

static struct node *parse_chain(struct parser *parser);

static void parse_loop_body(struct parser *parser, struct node *node)
{
    skip_blanks(parser);
    parser_accept(parser, ";");
    skip_newlines(parser);
    if (accept_keyword(parser, "do"))
        add_child(parser, node, parse_list_until(parser, "done"));
    else if (parser_is_zsh(parser) && !at_keyword(parser, "{"))
        add_child(parser, node, parse_chain(parser));
    else
        add_child(parser, node, parse_command(parser));
}

/* zsh's `repeat COUNT` is a loop whose end is not known. */
static struct node *parse_repeat(struct parser *parser)
{
    struct node *node = new_node(parser, NODE_WHILE);
    expect_word(parser);
    add_child(parser, node, new_node(parser, NODE_ARITHMETIC));
    parse_loop_body(parser, node);
    return node;
}

static struct node *parse_for(struct parser *parser)
{
    struct node *node = new_node(parser, NODE_FOR);
    skip_blanks(parser);
    struct node *arithmetic = parse_arithmetic(parser);
    if (arithmetic) {
        node->kind = NODE_WHILE;
        add_child(parser, node, arithmetic);
    } else {
        node->name = word_literal(expect_word(parser));
        skip_newlines(parser);
        parse_loop_words(parser, node);
    }
    parse_loop_body(parser, node);
    return node;
}

static struct node *parse_case(struct parser *parser)
{
    struct node *node = new_node(parser, NODE_CASE);
    parser->in_arguments = true;
    VEC_PUSH(parser->arena, &node->words, expect_word(parser));
    parser->in_arguments = false;
    skip_newlines(parser);
    expect_keyword(parser, "in");
    while (skip_newlines(parser), !parser->failed && !accept_keyword(parser, "esac")) {
        parser_accept(parser, "(");
        struct words patterns = { 0 };
        do
            VEC_PUSH(parser->arena, &patterns, expect_word(parser));
        while (skip_blanks(parser), parser_accept(parser, "|"));
        parser_expect(parser, ")");
        struct node *body = parse_list(parser);
        body->words = patterns;
        body->falls_through = parser_accept(parser, ";;&") || parser_accept(parser, ";&");
        add_child(parser, node, body);
        if (!body->falls_through && !parser_accept(parser, ";;"))
            parser->failed = parser->failed || !at_keyword(parser, "esac");
    }
    return node;
}

static struct node *parse_compound(struct parser *parser)
{
    struct node *arithmetic = parse_arithmetic(parser);
    if (arithmetic)
        return arithmetic;
    if (parser_accept(parser, "(")) {
        struct node *node = new_node(parser, NODE_SUBSHELL);
        add_child(parser, node, parse_list(parser));
        parser_expect(parser, ")");
        return node;
    }
    if (accept_keyword(parser, "{"))
        return parse_list_until(parser, "}");
    if (accept_keyword(parser, "[["))
        return parse_test(parser);
    if (accept_keyword(parser, "if"))
        return parse_if(parser);
    if (accept_keyword(parser, "while"))
        return parse_while(parser, false);
    if (accept_keyword(parser, "until"))
        return parse_while(parser, true);
    if (accept_keyword(parser, "for") || accept_keyword(parser, "select"))
        return parse_for(parser);
    if (parser_is_zsh(parser) && accept_keyword(parser, "repeat"))
        return parse_repeat(parser);
    if (accept_keyword(parser, "case"))
        return parse_case(parser);
    if (!accept_keyword(parser, "function"))
        return NULL;
    struct str name = word_literal(expect_word(parser));
    accept_empty_parentheses(parser);
    return parse_function(parser, name);
}

static struct node *parse_command(struct parser *parser)
{
    parser->failed = parser->failed || ++parser->depth > SYNTAX_MAX_DEPTH;
    skip_blanks(parser);
    struct node *node = parser->failed ? NULL : parse_compound(parser);
    while (node && accept_redirect(parser, node))
        ;
    node = node ? node : parse_simple(parser);
    parser->depth--;
    return node;
}

static struct node *parse_pipeline(struct parser *parser)
{
    struct node *node = new_node(parser, NODE_PIPELINE);
    if (accept_keyword(parser, "time"))
        accept_keyword(parser, "-p");
    while (accept_keyword(parser, "!"))
        node->negated = !node->negated;
    add_child(parser, node, parse_command(parser));
    while (skip_blanks(parser), parser_peek(parser, 1) != '|' && parser_accept(parser, "|")) {
        parser_accept(parser, "&");
        skip_newlines(parser);
        add_child(parser, node, parse_command(parser));
    }
    return node;
}

static bool at_list_end(struct parser *parser)
{
    skip_newlines(parser);
    LIST_EACH (keyword, LIST("then", "elif", "else", "fi", "do", "done", "esac", "}"))
        if (at_keyword(parser, keyword))
            return true;
    return parser->failed || !parser->rest.len || is_one_of(parser_peek(parser, 0), ");");
}

/* Pipelines joined by && and ||. */
static struct node *parse_chain(struct parser *parser)
{
    struct node *list = new_node(parser, NODE_LIST);
    for (enum join join = JOIN_THEN; !parser->failed; skip_newlines(parser)) {
        struct node *pipeline = parse_pipeline(parser);
        pipeline->join = join;
        add_child(parser, list, pipeline);
        if (parser_accept(parser, "&&"))
            join = JOIN_AND;
        else if (parser_accept(parser, "||"))
            join = JOIN_OR;
        else
            break;
    }
    return list;
}

/* Bash sends a whole chain to the background, and zsh only its last pipeline. */
static struct node *in_background(struct parser *parser, struct node *chain)
{
    struct node *job = new_node(parser, NODE_SUBSHELL), **last = VEC_LAST(&chain->children);
    job->is_background = true;
    if (!parser_is_zsh(parser) || !last) {
        add_child(parser, job, chain);
        return job;
    }
    job->join = (*last)->join;
    add_child(parser, job, *last);
    *last = job;
    return chain;
}

static struct node *parse_statement(struct parser *parser)
{
    struct node *list = parse_chain(parser);
    if (parser_accept(parser, "&")) {
        if (parser_is_zsh(parser) && is_one_of(parser_peek(parser, 0), "!|"))
            parser_take(parser, 1);
        return in_background(parser, list);
    }
    bool separated = !is_one_of(parser_peek(parser, 1), ";&") && parser_accept(parser, ";");
    if (!separated && !accept_newline(parser) && !at_list_end(parser))
        parser->failed = true;
    return list;
}

struct node *parse_list(struct parser *parser)
{
    struct node *list = new_node(parser, NODE_LIST);
    while (!at_list_end(parser))
        add_child(parser, list, parse_statement(parser));
    return list;
}

struct node *syntax_parse(struct arena *arena, enum dialect dialect, struct str source, struct str *unparsed)
{
    struct parser parser = { arena, source, .dialect = dialect };
    struct node *list = new_node(&parser, NODE_LIST);
    while (!at_list_end(&parser)) {
        *unparsed = parser.rest;
        struct node *statement = parse_statement(&parser);
        if (parser.failed)
            return list;
        add_child(&parser, list, statement);
    }
    *unparsed = parser.rest;
    return list;
}
