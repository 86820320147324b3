#include "lab/dag.h"

#include "base/text/utf8.h"

#define MAX_GROUP_DEPTH 16

struct parser {
    struct arena *arena;
    struct dag *dag;
    struct str rest, token;
    bool is_name;
};

static void skip_past(struct parser *parser, struct str end)
{
    size_t at = str_find(parser->rest, end);
    parser->rest = str_from(parser->rest, at == STR_NOT_FOUND ? at : at + end.len);
}

static void skip_space_and_comments(struct parser *parser)
{
    while (parser->rest.len) {
        if (is_space(*parser->rest.ptr))
            parser->rest = str_from(parser->rest, 1);
        else if (is_one_of(*parser->rest.ptr, "#/"))
            skip_past(parser, str_starts(parser->rest, STR("/*")) ? STR("*/") : STR("\n"));
        else
            return;
    }
}

static void advance(struct parser *parser)
{
    skip_space_and_comments(parser);
    struct str rest = parser->rest;
    size_t len = 0;
    if ((parser->is_name = str_skip(&parser->rest, STR("\"")))) {
        while (len < parser->rest.len && parser->rest.ptr[len] != '"')
            len += parser->rest.ptr[len] == '\\' ? 2 : 1;
        parser->token = str_slice(parser->rest, 0, len);
        parser->rest = str_from(parser->rest, len + 1);
        return;
    }
    while (len < rest.len && (is_alnum(rest.ptr[len]) || is_one_of(rest.ptr[len], "_.") ||
                              (unsigned char)rest.ptr[len] >= 0x80))
        len++;
    parser->is_name = len > 0;
    while (!parser->is_name && len < rest.len && is_one_of(rest.ptr[len], "<->"))
        len++;
    parser->token = str_slice(rest, 0, MAX(len, 1));
    parser->rest = str_from(rest, MAX(len, 1));
}

static bool at(const struct parser *parser, const char *symbol)
{
    return !parser->is_name && str_eq(parser->token, str_of(symbol));
}

static size_t node_named(struct parser *parser, struct str name)
{
    struct map_entry *entry = map_entry(&parser->dag->numbers, name);
    if (!entry->value) {
        entry->value = memcpy(ARENA_NEW(parser->arena, size_t), &parser->dag->count, sizeof(size_t));
        VEC_PUSH(parser->arena, parser->dag, (struct variable){ str_dup(parser->arena, name) });
    }
    return *(const size_t *)entry->value;
}

static void add_edge(struct parser *parser, size_t from, size_t to)
{
    VEC_PUSH(parser->arena, &parser->dag->items[from].children, to);
    VEC_PUSH(parser->arena, &parser->dag->items[to].parents, from);
    parser->dag->edges++;
}

static bool has_token(const struct parser *parser)
{
    return parser->token.len || parser->is_name;
}

/* Takes NAME or NAME=VALUE, and gives the name unless the value denies it. */
static struct str take_attribute(struct parser *parser)
{
    struct str name = parser->token;
    advance(parser);
    if (!at(parser, "="))
        return name;
    advance(parser);
    bool denied = among(str_lower(parser->arena, parser->token), "false no 0");
    if (!at(parser, "]"))
        advance(parser);
    return denied ? STR("") : name;
}

static void read_attributes(struct parser *parser, const struct node_list *nodes)
{
    bool latent = false, exposure = false, outcome = false;
    while (has_token(parser) && !at(parser, "]")) {
        struct str name = take_attribute(parser);
        latent |= str_eq_nocase(name, STR("latent")) || str_eq_nocase(name, STR("unobserved"));
        exposure |= str_eq_nocase(name, STR("exposure"));
        outcome |= str_eq_nocase(name, STR("outcome"));
    }
    advance(parser);
    VEC_EACH (number, nodes) {
        struct variable *node = &parser->dag->items[*number];
        node->latent |= latent;
        node->exposure |= exposure;
        node->outcome |= outcome;
    }
}

static bool check_node_count(size_t count, struct err *err)
{
    return count <= DAG_MAX_NODES || fail(err, ERR_TOO_LARGE, "a graph may have %d nodes", DAG_MAX_NODES);
}

static bool fail_here(const struct parser *parser, const char *wanted, struct err *err)
{
    return fail(err, ERR_INPUT, "expected %s at '%.*s%.*s'", wanted, STR_ARG(str_slice(parser->token, 0, 40)),
                STR_ARG(str_slice(parser->rest, 0, 20)));
}

static void add_arrow(struct parser *parser, size_t left, struct str arrow, size_t right)
{
    if (str_eq(arrow, STR("->"))) {
        add_edge(parser, left, right);
    } else if (str_eq(arrow, STR("<-"))) {
        add_edge(parser, right, left);
    } else {
        VEC_PUSH(parser->arena, parser->dag, (struct variable){ .latent = true });
        add_edge(parser, parser->dag->count - 1, left);
        add_edge(parser, parser->dag->count - 1, right);
    }
}

static bool connect(struct parser *parser, const struct node_list *left, struct str arrow,
                    const struct node_list *right, struct err *err)
{
    size_t arrows = left->count * right->count, hidden_causes = str_eq(arrow, STR("<->")) ? arrows : 0;
    if (!check_node_count(parser->dag->count + hidden_causes, err))
        return false;
    if (parser->dag->edges + arrows + hidden_causes > DAG_MAX_EDGES)
        return fail(err, ERR_TOO_LARGE, "a graph may have %d edges", DAG_MAX_EDGES);
    VEC_EACH (from, left)
        VEC_EACH (to, right)
            add_arrow(parser, *from, arrow, *to);
    return true;
}

static bool read_statements(struct parser *parser, int depth, struct node_list *named, struct err *err);

/* A name, or a group in braces. */
static bool read_nodes(struct parser *parser, int depth, struct node_list *nodes, struct err *err)
{
    if (parser->is_name) {
        VEC_PUSH(parser->arena, nodes, node_named(parser, parser->token));
    } else {
        if (!at(parser, "{"))
            return fail_here(parser, "a name", err);
        if (depth == MAX_GROUP_DEPTH)
            return fail(err, ERR_TOO_LARGE, "braces may nest %d levels deep", MAX_GROUP_DEPTH);
        advance(parser);
        if (!read_statements(parser, depth + 1, nodes, err) ||
            (!at(parser, "}") && !fail_here(parser, "}", err)))
            return false;
    }
    advance(parser);
    return true;
}

/* Passes over a graph's heading, its settings and separators. */
static bool skip_other(struct parser *parser, int depth)
{
    struct parser next = *parser;
    advance(&next);
    const char *word = parser->is_name ? str_lower(parser->arena, parser->token) : NULL;
    if (at(&next, "=")) {
        for (advance(&next); at(&next, "-");)
            advance(&next);
        advance(&next);
    } else if (among(word, "graph node edge") && at(&next, "[")) {
        read_attributes(&next, &(struct node_list){ 0 });
    } else if (equal(word, "subgraph") ||
               (!depth && among(word, "dag digraph strict") && (next.is_name || at(&next, "{")))) {
        if (next.is_name && !equal(word, "strict"))
            advance(&next);
    } else if (!at(parser, ";") && !at(parser, ",")) {
        return false;
    }
    *parser = next;
    return true;
}

static bool read_statements(struct parser *parser, int depth, struct node_list *named, struct err *err)
{
    while (has_token(parser) && !(depth && at(parser, "}"))) {
        struct node_list left = { 0 };
        struct str arrow = { 0 };
        bool has_edge = false;
        if (skip_other(parser, depth))
            continue;
        do {
            struct node_list right = { 0 };
            if (!read_nodes(parser, depth, &right, err) || !connect(parser, &left, arrow, &right, err))
                return false;
            VEC_EACH (number, &right)
                VEC_PUSH(parser->arena, named, *number);
            has_edge = arrow.len;
            left = right;
            arrow =
                at(parser, "->") || at(parser, "<-") || at(parser, "<->") ? parser->token : (struct str){ 0 };
            if (arrow.len)
                advance(parser);
        } while (arrow.len);
        while (at(parser, "["))
            read_attributes(parser, has_edge ? &(struct node_list){ 0 } : &left);
    }
    return true;
}

static bool check_acyclic(struct arena *arena, const struct dag *dag, struct err *err)
{
    size_t *met = ARENA_ARRAY(arena, size_t, dag->count), *order = ARENA_ARRAY(arena, size_t, dag->count),
           count = 0;
    for (size_t i = 0; i < dag->count; i++)
        if (!dag->items[i].parents.count)
            order[count++] = i;
    for (size_t next = 0; next < count; next++)
        VEC_EACH (child, &dag->items[order[next]].children)
            if (++met[*child] == dag->items[*child].parents.count)
                order[count++] = *child;
    for (size_t i = 0; i < dag->count; i++)
        if (met[i] < dag->items[i].parents.count)
            return fail(err, ERR_INPUT, "the graph has a cycle, at or above %s", dag->items[i].name);
    return true;
}

bool dag_parse(struct arena *arena, struct str text, struct dag *dag, struct err *err)
{
    struct parser parser = {
        .arena = arena,
        .dag = dag,
    };
    if (text.len > DAG_MAX_BYTES)
        return fail(err, ERR_TOO_LARGE, "a graph's file may have %zu MiB", DAG_MAX_BYTES / MIB);
    parser.rest = utf8_plain_spaces(arena, utf8_skip_bom(text));
    *dag = (struct dag){ .numbers = { arena } };
    advance(&parser);
    return read_statements(&parser, 0, &(struct node_list){ 0 }, err) && check_acyclic(arena, dag, err);
}

bool dag_find(const struct dag *dag, struct str name, size_t *number, struct err *err)
{
    const size_t *found = map_get(&dag->numbers, name);
    *number = found ? *found : 0;
    return found || fail(err, ERR_INPUT, "the graph has no node '%.*s'", STR_ARG(name));
}
