/*
 * The order in which code runs. All of a one-liner is taken to run. Of a script, that is its top level, the
 * functions which that calls, and the branches that its arguments do not rule out.
 */
#include "shell/code/reading.h"
#include "shell/scripts/scripts.h"

#define MAX_DEPTH 32

struct function {
    struct span parameters, body;
    bool is_running, has_run;
};

static void follow_span(struct code *code, struct span span);

static void bind_name(struct code *code, size_t name, struct span span)
{
    struct span *stored = ARENA_NEW(code->arena, struct span);
    *stored = span;
    map_entry(&code->bindings, str_of(token_at(code, name)->text))->value = stored;
}

/* `p = EXPRESSION`, `with EXPRESSION as p`, or `[a, b].forEach(p => ...)`. */
static void bind_assignment(struct code *code, size_t at)
{
    if (is_sign(code, at + 1, "=") && !is_sign(code, at + 2, "=>") &&
        (!is_sign(code, at - 1, ".,(") || is_name(code, at + 2, "require")))
        bind_name(code, at, code_expression(code, at + 2));
    if (is_name(code, at, "with") && is_name(code, code_expression(code, at + 1).end, "as"))
        bind_name(code, code_expression(code, at + 1).end + 1, code_expression(code, at + 1));
    if (is_name(code, at, "forEach each") && is_sign(code, at + 1, "({"))
        bind_name(code, at + 2 + is_sign(code, at + 2, "(|"), code_receiver(code, at));
}

/* A comprehension uses its variable before the `for` that binds it, so each statement's loops go first. */
static void bind_loops(struct code *code, size_t at)
{
    for (; token_at(code, at)->kind != TOKEN_END && !is_sign(code, at, ";"); at++)
        if (is_name(code, at + 1, "in of") && is_name(code, at - 1, "for const let var"))
            bind_name(code, at, code_expression(code, at + 2));
}

static bool is_call(const struct code *code, size_t at)
{
    const struct token *next = token_at(code, at + 1);
    if (code->language == JAVASCRIPT && next->kind == TOKEN_STRING)
        return *next->position == '`';
    if (code->language == RUBY && is_name(code, at, RUBY_WIPES))
        return true;
    return is_sign(code, at + 1, "(") || ((code->language == RUBY || code->language == PERL) &&
                                          (next->kind == TOKEN_STRING || next->kind == TOKEN_NAME));
}

static size_t find_sign(const struct code *code, size_t at, const char *signs)
{
    while (token_at(code, at)->kind != TOKEN_END && !is_sign(code, at, signs))
        at = token_after(code, at);
    return at;
}

/* What stands below the Python statement at `header`. */
static struct span indented_block(const struct code *code, size_t header)
{
    struct span block = { find_sign(code, header, ":;") + 1 };
    for (block.end = block.start; token_at(code, block.end)->kind != TOKEN_END;
         block.end = token_after(code, block.end)) {
        const struct token *token = token_at(code, block.end);
        if (token->starts_line && !is_sign(code, block.end, ";") &&
            token->indent <= token_at(code, header)->indent)
            break;
    }
    shell_spend(code->call->machine, (block.end - block.start) / 256);
    return block;
}

/* The JavaScript block or single statement that starts at `at`. */
static struct span braced_block(const struct code *code, size_t at)
{
    at += is_sign(code, at, ";") && *token_at(code, at)->position == '\n';
    return (struct span){ at, is_sign(code, at, "{") ? token_after(code, at) : find_sign(code, at, ";,)]}") };
}

static struct span inside(const struct code *code, size_t bracket)
{
    return (struct span){ bracket + 1, token_after(code, bracket) - 1 };
}

/* Whether a function's definition starts here. `name` is left alone if it has none. */
static bool read_function(const struct code *code, size_t at, struct function *function, size_t *name)
{
    if (code->language == PYTHON) {
        if (!is_name(code, at, "def class"))
            return false;
        *function = (struct function){ inside(code, at + 2), indented_block(code, at) };
        *name = is_name(code, at, "def") ? at + 1 : *name;
        return true;
    }
    size_t after = token_after(code, at), start = at - is_name(code, at - 1, "async");
    if (is_sign(code, after, "=") && is_sign(code, after + 1, ">")) {
        *function = (struct function){ is_sign(code, at, "(") ? inside(code, at) : (struct span){ at, after },
                                       braced_block(code, after + 2) };
    } else if (is_name(code, at, "function")) {
        size_t open = find_sign(code, at, "(;");
        *function = (struct function){ inside(code, open), braced_block(code, token_after(code, open)) };
        *name = open > at + 1 ? open - 1 : *name;
    } else if (token_at(code, at)->kind == TOKEN_NAME && is_sign(code, at + 1, "(") &&
               is_sign(code, token_after(code, at + 1), "{") &&
               !is_name(code, at, "if for while switch catch with await")) {
        *function = (struct function){ .body = braced_block(code, token_after(code, at + 1)) }; /* a method */
    } else {
        return false;
    }
    if (is_sign(code, start - 1, "=") && !is_sign(code, start - 3, "."))
        *name = start - 2;
    return true;
}

/* A function that is called on the spot, or by a loop or a promise. */
static bool runs_at_once(const struct code *code, size_t at, const struct function *function)
{
    size_t open = at - 1 - is_name(code, at - 1, "async");
    return code->language == JAVASCRIPT && is_sign(code, open, "(") &&
           (is_name(code, open - 1, "forEach map then finally") ||
            is_sign(code, function->body.end + 1, "("));
}

static void note_functions(struct code *code)
{
    for (size_t at = 0; at < code->tokens.count; at++) {
        struct function function;
        size_t name = SIZE_MAX;
        if (!read_function(code, at, &function, &name))
            continue;
        if (name != SIZE_MAX) {
            struct function *stored = ARENA_NEW(code->arena, struct function);
            *stored = function;
            map_entry(&code->functions, str_of(token_at(code, name)->text))->value = stored;
        }
        at = runs_at_once(code, at, &function) ? at : MAX(function.body.end, at + 1) - 1;
    }
}

/* A parameter hides any outer variable of its name, whether or not we see what it is given. */
static void call_function(struct code *code, size_t at, struct function *function)
{
    if (function->is_running || (function->has_run && is_sign(code, at + 2, ")")))
        return;
    size_t index = 0;
    for (size_t name = function->parameters.start; name < function->parameters.end;
         name = find_sign(code, name, ",)") + 1) {
        struct span given = code_argument(code, at, index++);
        if (is_sign(code, given.start + 1, "="))
            given.end = given.start;
        if (given.end != given.start + 1 || !is_name(code, given.start, token_at(code, name)->text))
            bind_name(code, name, given);
    }
    function->is_running = function->has_run = true;
    follow_span(code, function->body);
    function->is_running = false;
}

static bool was_given(const struct code *code, const char *word)
{
    const char *flag =
        format(code->arena, "--%s", str_replace(code->arena, str_of(word), STR("_"), STR("-")));
    VEC_EACH (argument, &code->arguments)
        if (equal(argument->text, word) || equal(argument->text, flag))
            return true;
    return false;
}

/* A condition that compares with a word, or asks for an option, holds if the script was given that. */
static enum truth test_condition(const struct code *code, struct span span)
{
    bool is_negated = false, asks = false, given = false, compares = false, looks = false;
    for (size_t at = span.start; at < span.end; at++) {
        if (is_name(code, at, "__name__") ||
            (is_name(code, at, "main") && is_name(code, at - 2, "require meta")))
            return YES;
        is_negated = is_negated || is_name(code, at, "not") || is_sign(code, at, "!");
        looks = looks || is_name(code, at, "exists existsSync isdir isfile is_dir is_file");
        compares = compares || is_sign(code, at, "=") || is_name(code, at, "in includes");
    }
    for (size_t at = span.start; at < span.end && !looks; at++) {
        bool is_word =
            (compares && token_at(code, at)->kind == TOKEN_STRING) ||
            (is_name(code, at - 2, "args opts options flags") && is_sign(code, at - 1, ".") && !compares);
        asks = asks || is_word;
        given = given || (is_word && was_given(code, token_at(code, at)->text));
    }
    if (looks && !is_negated)
        return YES; /* what is missing cannot be destroyed anyway */
    return asks ? truth_of(given != is_negated) : MAYBE;
}

static void follow_branch(struct code *code, struct span block, enum truth taken)
{
    struct machine *machine = code->call->machine;
    size_t first_change = machine->disk.changes.count;
    machine->doubts += taken == MAYBE;
    if (taken != NO)
        follow_span(code, block);
    machine->doubts -= taken == MAYBE;
    if (taken == MAYBE)
        disk_revise(machine, first_change, CHANGE_SURE, CHANGE_MAYBE);
}

/* From `if` to the end of its last branch, which is returned. */
static size_t follow_conditional(struct code *code, size_t at)
{
    for (enum truth earlier = NO;;) {
        size_t header = at;
        at += is_name(code, at, "else") && is_name(code, at + 1, "if");
        bool is_last = is_name(code, at, "else");
        size_t end = code->language == PYTHON ? find_sign(code, at, ":;") : token_after(code, at + !is_last);
        struct span condition = { at + 1, end },
                    block = code->language == PYTHON ? indented_block(code, header) : braced_block(code, end);
        enum truth truth = is_last ? YES : test_condition(code, condition);
        follow_branch(code, condition, truth_not(earlier));
        follow_branch(code, block, truth == YES || earlier == YES ? truth_not(earlier) : truth);
        earlier = earlier == YES || truth == NO ? earlier : truth;
        for (at = block.end; is_sign(code, at, ";");)
            at++;
        bool is_own =
            code->language != PYTHON || token_at(code, at)->indent == token_at(code, header)->indent;
        if (is_last || !is_own || !is_name(code, at, "else elif"))
            return block.end;
    }
}

/* A branch of `switch` or `match` that starts at `case`. Returns its end. */
static size_t follow_case(struct code *code, size_t at)
{
    struct span block = { at + 1, at + 1 };
    if (code->language == PYTHON)
        block = indented_block(code, at);
    else
        while (token_at(code, block.end)->kind != TOKEN_END && !is_sign(code, block.end, "}") &&
               !is_name(code, block.end, "case default"))
            block.end = token_after(code, block.end);
    follow_branch(code, block, truth_of(was_given(code, token_at(code, at + 1)->text)));
    return block.end;
}

/* Follows or passes over a construct that starts here, and returns its end. Otherwise returns `at`. */
static size_t follow_construct(struct code *code, size_t at)
{
    struct function function;
    size_t name = 0;
    if (read_function(code, at, &function, &name))
        return runs_at_once(code, at, &function) ? at : function.body.end;
    if (is_name(code, at, "if") && (code->language != PYTHON || token_at(code, at)->starts_line))
        return follow_conditional(code, at);
    if (is_name(code, at, "case") && token_at(code, at + 1)->kind == TOKEN_STRING)
        return follow_case(code, at);
    return is_name(code, at, "lambda") ? code_expression(code, find_sign(code, at, ":") + 1).end : at;
}

static void follow_span(struct code *code, struct span span)
{
    struct machine *machine = code->call->machine;
    if (code->depth >= MAX_DEPTH)
        return;
    code->depth++;
    bool may_be_skipped = false;
    for (size_t at = span.start; at < span.end && shell_spend(machine, at % 8 == span.start % 8); at++) {
        if (at == span.start || is_sign(code, at - 1, ";"))
            bind_loops(code, at);
        size_t end = code->is_script ? follow_construct(code, at) : at;
        if (end > at) {
            at = end - 1;
            continue;
        }
        if (token_at(code, at)->kind != TOKEN_NAME)
            continue;
        /* A one-liner's branches are not told apart, so all that follows the first may not run. */
        may_be_skipped = may_be_skipped || (!code->is_script && is_name(code, at, "if try while"));
        bind_assignment(code, at);
        if (!is_call(code, at) || is_name(code, at - 1, "def function"))
            continue;
        struct function *function =
            is_sign(code, at - 1, ".") ? NULL : map_get(&code->functions, str_of(token_at(code, at)->text));
        if (code->is_script)
            script_seek(machine->script, token_at(code, at)->position);
        code->called = token_at(code, at)->text;
        size_t first_change = machine->disk.changes.count;
        if (function)
            call_function(code, at, function);
        else
            code->follow_call(code, at);
        if (may_be_skipped)
            disk_revise(machine, first_change, CHANGE_SURE, CHANGE_MAYBE);
    }
    code->depth--;
}

void code_follow(struct code *code, void (*follow_call)(struct code *code, size_t at))
{
    code->bindings = code->functions = (struct map){ code->arena };
    code->follow_call = follow_call;
    if (code->is_script)
        note_functions(code);
    follow_span(code, (struct span){ 0, code->tokens.count });
}
