/* What an expression stands for. Paths are followed through variables, joins and loops over globs. */
#include "base/system/dirs.h"
#include "base/system/path.h"
#include "shell/code/reading.h"

#define MAX_EXPRESSION_TOKENS 256
#define MAX_ALTERNATIVES 256
#define MAX_DEPTH 16

struct span code_expression(const struct code *code, size_t start)
{
    size_t end = start;
    while (token_at(code, end)->kind != TOKEN_END && end - start < MAX_EXPRESSION_TOKENS &&
           !is_sign(code, end, ",;:)]}") && !is_name(code, end, "for if or as do"))
        end = token_after(code, end);
    return (struct span){ start, end };
}

/* Perl and Ruby call without parentheses. */
struct span code_argument(const struct code *code, size_t name, size_t index)
{
    struct span span = code_expression(code, name + 1 + is_sign(code, name + 1, "("));
    for (; index; index--)
        span = is_sign(code, span.end, ",") ? code_expression(code, span.end + 1)
                                            : (struct span){ span.end, span.end };
    return span;
}

struct span code_receiver(const struct code *code, size_t name)
{
    size_t start = name;
    while (start > 1 && name - start < MAX_EXPRESSION_TOKENS && is_sign(code, start - 1, ".")) {
        start = MIN(token_at(code, start - 2)->partner, start - 2);
        start -= start && is_sign(code, start, "([") && token_at(code, start - 1)->kind == TOKEN_NAME;
    }
    return (struct span){ start, start < name ? name - 1 : name };
}

static struct strings one(struct code *code, const char *text)
{
    struct strings strings = { 0 };
    strings_add(code->arena, &strings, text ? text : UNKNOWN_TEXT);
    return strings;
}

static struct strings combine(struct code *code, struct strings starts, struct strings ends,
                              bool concatenated)
{
    struct strings all = { 0 };
    if (starts.count * ends.count > MAX_ALTERNATIVES ||
        !shell_spend(code->call->machine, starts.count * ends.count))
        return one(code, NULL);
    LIST_EACH (start, starts.items)
        LIST_EACH (end, ends.items)
            strings_add(code->arena, &all,
                        concatenated || !*end ? format(code->arena, "%s%s", start, end)
                                              : path_join(code->arena, start, end));
    return all;
}

static struct strings paths_of(struct code *code, struct span span, int depth);

const struct span *code_binding(const struct code *code, size_t at)
{
    const struct token *token = token_at(code, at);
    return token->kind == TOKEN_NAME && !is_sign(code, at - 1, ".")
               ? map_get(&code->bindings, str_of(token->text))
               : NULL;
}

static struct strings parents_of(struct code *code, struct strings paths, int64_t levels)
{
    VEC_EACH (path, &paths)
        for (int64_t i = 0; i < MIN(levels, MAX_DEPTH); i++)
            *path = strstr(*path, "${") ? UNKNOWN_TEXT : path_parent(code->arena, *path);
    return paths;
}

static struct strings names_of(struct strings paths)
{
    VEC_EACH (path, &paths)
        *path = path_name(*path);
    return paths;
}

/* The number in `[2]`, or -1. */
static int64_t index_at(const struct code *code, size_t at)
{
    int64_t index = -1;
    if (is_sign(code, at, "[") && is_sign(code, at + 2, "]"))
        str_to_int(str_of(token_at(code, at + 1)->text), &index);
    return index;
}

/* `sys.argv[1]`, `os.environ["HOME"]`, `process.env.HOME`. Moves *at to the last token of it. */
static const char *take_input(struct code *code, size_t *at)
{
    bool is_argument = is_name(code, *at, "argv");
    size_t name = *at + (is_name(code, *at + 2, "get") ? 4 : 2);
    int64_t index = index_at(code, *at + 1) - (code->language == JAVASCRIPT && code->is_script ? 2 : 1);
    *at = is_sign(code, name - 1, "([") ? token_after(code, name - 1) - 1 : name;
    if (is_argument)
        return index >= 0 ? values_text_at(code->arguments, (size_t)index) : NULL;
    const struct variable *variable = variable_get(code->call->machine, str_of(token_at(code, name)->text));
    return variable && variable->items.count ? variable->items.items->text : NULL;
}

static const char *own_location(const struct code *code, size_t at)
{
    const char *path = code->is_script ? code->call->machine->script->path : NULL;
    if (!is_name(code, at, "__dirname"))
        return path;
    return path ? path_parent(code->arena, path) : ".";
}

/* The name of a temporary or open file is its whole path, but that of a match is its last part. */
static bool is_glob(const struct code *code, struct span span)
{
    for (size_t at = span.start; at < span.end; at++)
        if (is_name(code, at, "glob rglob iterdir"))
            return true;
    return false;
}

static struct strings piece_of_name(struct code *code, size_t *next, int depth)
{
    size_t at = *next;
    const struct span *bound = code_binding(code, at);
    const char *name = token_at(code, at)->text;
    if (is_name(code, at, "os sys path pathlib process tempfile glob") &&
        (is_sign(code, at + 1, ".") && (!bound || code->language == JAVASCRIPT)))
        return one(code, "");
    if (bound && is_sign(code, at + 1, ".") && is_name(code, at + 2, "name") && code->language == PYTHON &&
        is_glob(code, *bound)) {
        *next = at + 2;
        return names_of(paths_of(code, *bound, depth + 1));
    }
    if (bound && is_name(code, bound->start, "require") &&
        among(token_at(code, bound->start + 2)->text, "path node:path"))
        return one(code, "");
    if (bound && !is_sign(code, at + 1, "(") && !is_name(code, bound->start, "require"))
        return paths_of(code, *bound, depth + 1);
    if (is_name(code, at,
                "Path Pathname File Dir join resolve absolute abspath realpath normpath expanduser "
                "expand_path str new require glob iglob globSync sorted list joinpath recursive True"))
        return one(code, "");
    if (is_name(code, at, "argv environ getenv env"))
        return one(code, take_input(code, next));
    if (is_name(code, at, "__file__ __filename __dirname"))
        return one(code, own_location(code, at));
    if (is_name(code, at, "rglob iterdir"))
        return one(code, equal(name, "rglob") ? "**" : "*");
    if (is_name(code, at, "home homedir"))
        return one(code, home_dir());
    if (is_name(code, at, "cwd getcwd pwd"))
        return one(code, ".");
    if (!is_sign(code, at + 1, "(") && !is_name(code, at, "tmpdir"))
        return one(code, NULL);
    *next = is_sign(code, at + 1, "(") ? token_after(code, at + 1) - 1 : at;
    if (is_name(code, at, "dirname"))
        return parents_of(code, paths_of(code, code_argument(code, at, 0), depth + 1), 1);
    if (is_name(code, at, "basename") && code_argument(code, at, 0).end == *next)
        return names_of(paths_of(code, code_argument(code, at, 0), depth + 1));
    if (is_name(code, at, "mkdtemp mkdtempSync mkstemp mktmpdir gettempdir tmpdir"))
        return one(code, path_join(code->arena, temp_dir(), strstr(name, "mk") ? "tmp.fresh" : ""));
    return one(code, NULL);
}

/* What one token or bracket adds to a path, which is nothing for a name that only wraps one. Moves *at to its
 * end. */
static struct strings take_piece(struct code *code, size_t *at, int depth)
{
    size_t start = *at;
    const struct token *token = token_at(code, start);
    struct strings items = { 0 };
    if (token->kind == TOKEN_STRING)
        return one(code, is_name(code, start - 2, "require") ? "" : token->text);
    if (token->kind == TOKEN_NAME)
        return piece_of_name(code, at, depth);
    *at = token_after(code, start) - 1;
    if (is_sign(code, start, "(") && *at > start + 1)
        return paths_of(code, (struct span){ start + 1, *at }, depth + 1);
    if (!is_sign(code, start, "["))
        return one(code, is_sign(code, start, "%{?|") ? NULL : "");
    for (size_t next = start + 1; next < *at; next = code_expression(code, next).end + 1)
        strings_add_list(code->arena, &items, paths_of(code, code_expression(code, next), depth + 1).items);
    return items;
}

/* An expression's pieces in order, joined by slashes unless added with +. */
static struct strings paths_of(struct code *code, struct span span, int depth)
{
    if (depth > MAX_DEPTH || span.start >= span.end || !shell_spend(code->call->machine, 1))
        return one(code, NULL);
    struct strings paths = one(code, "");
    for (size_t at = span.start; at < span.end && shell_spend(code->call->machine, 0); at++) {
        bool is_added = at > span.start && is_sign(code, at - 1, "+");
        if (is_sign(code, at - 1, ".") && is_name(code, at, "parent parents")) {
            bool has_index = is_sign(code, at + 1, "[");
            paths = parents_of(code, paths, has_index ? index_at(code, at + 1) + 1 : 1);
            at = has_index ? token_after(code, at + 1) - 1 : at;
        } else {
            paths = combine(code, paths, take_piece(code, &at, depth), is_added);
        }
    }
    return paths;
}

struct values code_values(struct code *code, struct span span)
{
    struct values values = { 0 };
    LIST_EACH (path, paths_of(code, span, 0).items) {
        const char *text = (equal(path, "~") || starts_with(path, "~/")) && home_dir()
                               ? format(code->arena, "%s%s", home_dir(), path + 1)
                               : path;
        const char *unknown = strstr(text, "${");
        struct value value = { .text = text,
                               .pattern = text,
                               .known_len = unknown ? (size_t)(unknown - text) : 0,
                               .globs = strchr(text, '*') != NULL,
                               .unknown = unknown != NULL };
        VEC_PUSH(code->arena, &values, value);
    }
    return values;
}
