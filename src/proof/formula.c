#include "proof/formula.h"

#include <math.h>

enum { STEP_NUMBER = 1, STEP_NAME, STEP_FUNCTION, STEP_NEGATION };

/* Steps are in postfix order. */
struct formula_step {
    char kind; /* one of those, or the sign of an operator */
    double number;
    size_t index;
};

static const char *const function_names[] = { "abs", "sqrt", "exp",  "ln",   "log",  "log10", "sin",
                                              "cos", "tan",  "asin", "acos", "atan", "tanh",  NULL };
static double (*const functions[])(double) = { fabs, sqrt, exp,  log,  log,  log10, sin,
                                               cos,  tan,  asin, acos, atan, tanh };

struct parser {
    struct arena *arena;
    struct formula *formula;
    struct str rest;
    int depth;
    struct err *err;
};

static bool take(struct parser *parser, const char *token)
{
    parser->rest = str_trim(parser->rest);
    return str_skip(&parser->rest, str_of(token));
}

static bool expected(const struct parser *parser, const char *what)
{
    return parser->rest.len
               ? fail(parser->err, ERR_INPUT, "expected %s at '%.*s'", what, STR_ARG(parser->rest))
               : fail(parser->err, ERR_INPUT, "expected %s at the end", what);
}

static bool emit(struct parser *parser, struct formula_step step)
{
    VEC_PUSH(parser->arena, &parser->formula->steps, step);
    return true;
}

static const char *take_bytes(struct parser *parser, size_t count)
{
    const char *taken = str_dup(parser->arena, str_slice(parser->rest, 0, count));
    parser->rest = str_from(parser->rest, count);
    return taken;
}

static bool emit_name(struct parser *parser, const char *name)
{
    struct strings *names = &parser->formula->names;
    if (!names->count || list_index(names->items, name) < 0)
        strings_add(parser->arena, names, name);
    return emit(parser, (struct formula_step){ STEP_NAME, .index = (size_t)list_index(names->items, name) });
}

static bool parse_sum(struct parser *parser);

static bool parse_brackets(struct parser *parser)
{
    return parse_sum(parser) && (take(parser, ")") || expected(parser, "')'"));
}

static bool is_name_byte(char c)
{
    return is_alnum(c) || c == '_' || (unsigned char)c >= 0x80;
}

static bool parse_word(struct parser *parser)
{
    size_t length = 0;
    while (length < parser->rest.len && is_name_byte(parser->rest.ptr[length]))
        length++;
    if (!length)
        return expected(parser, "a number or a name");
    const char *word = take_bytes(parser, length);
    if (!take(parser, "("))
        return equal(word, "pi") ? emit(parser, (struct formula_step){ .kind = STEP_NUMBER, .number = M_PI })
                                 : emit_name(parser, word);
    int index = list_index(function_names, word);
    if (index < 0)
        return fail(parser->err, ERR_INPUT, "%s is not one of the functions %s", word,
                    list_join(parser->arena, function_names, ", "));
    return parse_brackets(parser) &&
           emit(parser, (struct formula_step){ STEP_FUNCTION, .index = (size_t)index });
}

static bool parse_atom(struct parser *parser)
{
    if (take(parser, "("))
        return parse_brackets(parser);
    if (take(parser, "[")) {
        const char *name = take_bytes(parser, str_find(parser->rest, STR("]")));
        return (take(parser, "]") || expected(parser, "']'")) && emit_name(parser, name);
    }
    if (!parser->rest.len || !is_one_of(*parser->rest.ptr, "0123456789."))
        return parse_word(parser);
    char *end = NULL;
    double number = strtod(parser->rest.ptr, &end);
    if (end == parser->rest.ptr)
        return expected(parser, "a number");
    parser->rest = str_from(parser->rest, (size_t)(end - parser->rest.ptr));
    return emit(parser, (struct formula_step){ STEP_NUMBER, number });
}

/* A power binds to the right, and more tightly than a sign: -x^2 is -(x^2). */
static bool parse_factor(struct parser *parser)
{
    if (++parser->depth > FORMULA_MAX_DEPTH)
        return fail(parser->err, ERR_TOO_LARGE, "it is nested more than %d deep", FORMULA_MAX_DEPTH);
    bool negated = take(parser, "-"), parsed = negated ? parse_factor(parser) : parse_atom(parser);
    if (parsed && negated)
        emit(parser, (struct formula_step){ STEP_NEGATION });
    else if (parsed && (take(parser, "^") || take(parser, "**")))
        parsed = parse_factor(parser) && emit(parser, (struct formula_step){ '^' });
    parser->depth--;
    return parsed;
}

static bool parse_series(struct parser *parser, bool (*parse_operand)(struct parser *), const char *first,
                         const char *second)
{
    if (!parse_operand(parser))
        return false;
    for (;;) {
        const char *sign = take(parser, first) ? first : take(parser, second) ? second : NULL;
        if (!sign)
            return true;
        if (!parse_operand(parser))
            return false;
        emit(parser, (struct formula_step){ *sign });
    }
}

static bool parse_product(struct parser *parser)
{
    return parse_series(parser, parse_factor, "*", "/");
}

static bool parse_sum(struct parser *parser)
{
    return parse_series(parser, parse_product, "+", "-");
}

bool formula_parse(struct arena *arena, struct str text, struct formula *formula, struct err *err)
{
    *formula = (struct formula){ 0 };
    if (text.len > FORMULA_MAX_BYTES)
        return fail(err, ERR_TOO_LARGE, "it is longer than %d bytes", FORMULA_MAX_BYTES);
    struct parser parser = {
        .arena = arena, .formula = formula, .rest = { str_dup(arena, text), text.len }, .err = err
    };
    return parse_sum(&parser) && (!parser.rest.len || expected(&parser, "an operator"));
}

static double combine(char sign, double left, double right)
{
    switch (sign) {
    case '+':
        return left + right;
    case '-':
        return left - right;
    case '*':
        return left * right;
    case '/':
        return left / right;
    default:
        return right == 2 ? left * left : pow(left, right);
    }
}

/* The value of the steps that end before *end, which moves to their start. */
static double evaluate(const struct formula_step **end, const double *values)
{
    const struct formula_step *step = --*end;
    if (step->kind == STEP_NUMBER || step->kind == STEP_NAME)
        return step->kind == STEP_NUMBER ? step->number : values[step->index];
    double right = evaluate(end, values);
    if (step->kind == STEP_NEGATION || step->kind == STEP_FUNCTION)
        return step->kind == STEP_NEGATION ? -right : functions[step->index](right);
    return combine(step->kind, evaluate(end, values), right);
}

double formula_value(const struct formula *formula, const double *values)
{
    const struct formula_step *end = formula->steps.items + formula->steps.count;
    return evaluate(&end, values);
}
