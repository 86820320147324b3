/* Variables and functions: chapters 6 and 8 of GNU make's manual. */
#include "base/system/path.h"
#include "shell/scripts/makefile.h"

#define MAX_EXPANSION_DEPTH 32
#define MAX_ARGUMENTS 10

struct function_call {
    const char *name;
    struct str arguments[MAX_ARGUMENTS];
    size_t count;
};

size_t make_find(struct str text, const char *characters)
{
    for (size_t at = 0, depth = 0; at < text.len; at++) {
        char c = text.ptr[at];
        if (is_alnum(c))
            continue;
        if (!depth && is_one_of(c, characters))
            return at;
        if (c == '(' || c == '{')
            depth++;
        else if (depth && (c == ')' || c == '}'))
            depth--;
    }
    return text.len;
}

bool make_match(struct str pattern, struct str word, struct str *stem)
{
    size_t percent = str_find(pattern, STR("%"));
    *stem = STR("");
    if (percent == STR_NOT_FOUND)
        return str_eq(pattern, word);
    struct str end = str_from(pattern, percent + 1);
    if (!str_skip(&word, str_slice(pattern, 0, percent)) || !str_ends(word, end))
        return false;
    *stem = str_slice(word, 0, word.len - end.len);
    return true;
}

struct make_variable *make_set(struct makefile *make, struct str name, struct str text)
{
    struct make_variable *variable = ARENA_NEW(make->arena, struct make_variable);
    *variable = (struct make_variable){ text, .is_expanded = true };
    return map_entry(&make->variables, name)->value = variable;
}

static const char *value_of(struct makefile *make, struct str name)
{
    const struct make_variable *variable = map_get(&make->variables, name);
    if (variable)
        return variable->is_expanded ? str_dup(make->arena, variable->text)
                                     : make_expand(make, variable->text);
    if (name.len && is_digit(*name.ptr))
        return "";
    const struct variable *inherited = variable_get(make->call->machine, name);
    if (inherited && inherited->items.count)
        return inherited->items.items->text;
    return make->has_unseen_variables || str_contains(name, STR("$")) ? UNKNOWN_TEXT : "";
}

static void add_word(struct buf *out, const char *word)
{
    if (*word)
        buf_printf(out, "%s%s", out->len ? " " : "", word);
}

static const char *substituted(struct arena *arena, const char *from, const char *to, struct str words)
{
    struct buf out = { arena };
    for (struct str word, stem; str_next_word(&words, &word);)
        add_word(&out, make_match(str_of(from), word, &stem) ? str_replace(arena, str_of(to), STR("%"), stem)
                                                             : str_dup(arena, word));
    return buf_cstr(&out);
}

static bool matches_any(struct str patterns, struct str word)
{
    for (struct str pattern, stem; str_next_word(&patterns, &pattern);)
        if (make_match(pattern, word, &stem))
            return true;
    return false;
}

/* What a function makes of one word, given its first argument. NULL if it is not such a function. */
static const char *mapped_word(struct makefile *make, const char *function, const char *first,
                               const char *word)
{
    struct arena *arena = make->arena;
    struct machine *machine = make->call->machine;
    if (among(function, "strip sort"))
        return word;
    if (equal(function, "addprefix"))
        return format(arena, "%s%s", first, word);
    if (equal(function, "addsuffix"))
        return format(arena, "%s%s", word, first);
    if (equal(function, "notdir"))
        return path_name(word);
    if (equal(function, "dir"))
        return format(arena, "%s/", path_parent(arena, word));
    if (equal(function, "basename"))
        return str_dup(arena, (struct str){ word, strlen(word) - strlen(path_extension(word)) });
    if (strstr(word, "${") || strstr(first, "${"))
        return NULL;
    if (among(function, "filter filter-out") && shell_spend(machine, strlen(first) / KIB))
        return matches_any(str_of(first), str_of(word)) == equal(function, "filter") ? word : "";
    if (among(function, "abspath realpath"))
        return path_normal(arena, machine->scope.cwd, word);
    return equal(function, "wildcard") ? values_joined(machine, pathnames_glob(machine, word)).text : NULL;
}

static const char *call_on_words(struct makefile *make, const struct function_call *call)
{
    const char *first = call->count > 1 ? make_expand(make, call->arguments[0]) : "";
    struct str words = str_of(make_expand(make, call->arguments[call->count - 1]));
    struct buf out = { make->arena };
    if (equal(call->name, "findstring") && !strstr(words.ptr, "${"))
        return strstr(words.ptr, first) ? first : "";
    if (equal(call->name, "subst") && *first)
        return str_replace(make->arena, words, str_of(first), str_of(make_expand(make, call->arguments[1])));
    if (equal(call->name, "patsubst"))
        return substituted(make->arena, first, make_expand(make, call->arguments[1]), words);
    for (struct str word;
         str_next_word(&words, &word) && shell_spend(make->call->machine, out.len % 8 == 0);) {
        if (equal(call->name, "firstword") || (equal(call->name, "lastword") && !str_trim(words).len))
            return str_dup(make->arena, word);
        const char *mapped = equal(call->name, "lastword")
                                 ? ""
                                 : mapped_word(make, call->name, first, str_dup(make->arena, word));
        if (!mapped)
            return UNKNOWN_TEXT;
        add_word(&out, mapped);
    }
    return out.len || !among(call->name, "words origin flavor") ? buf_cstr(&out) : UNKNOWN_TEXT;
}

static const char *call_foreach(struct makefile *make, const struct function_call *call)
{
    struct str name = str_trim(call->arguments[0]), words = str_of(make_expand(make, call->arguments[1]));
    void *outer = map_get(&make->variables, name);
    struct buf out = { make->arena };
    for (struct str word; str_next_word(&words, &word);) {
        make_set(make, name, word);
        add_word(&out, make_expand(make, call->arguments[2]));
    }
    map_entry(&make->variables, name)->value = outer;
    return buf_cstr(&out);
}

static const char *call_variable(struct makefile *make, const struct function_call *call)
{
    static const char digits[] = "0123456789";
    const char *values[MAX_ARGUMENTS];
    void *outer[MAX_ARGUMENTS];
    for (size_t i = 0; i < MAX_ARGUMENTS; i++)
        values[i] = make_expand(make, call->arguments[i]);
    for (size_t i = 0; i < MAX_ARGUMENTS; i++) {
        outer[i] = map_get(&make->variables, (struct str){ digits + i, 1 });
        make_set(make, (struct str){ digits + i, 1 }, str_of(values[i]));
    }
    const char *value = value_of(make, str_trim(str_of(values[0])));
    for (size_t i = 0; i < MAX_ARGUMENTS; i++)
        map_entry(&make->variables, (struct str){ digits + i, 1 })->value = outer[i];
    return value;
}

static const char *call_shell(struct makefile *make, struct str command)
{
    struct machine *machine = make->call->machine;
    struct invocation call = *make->call;
    call.out = stream_new(machine);
    call.out->wanted = true;
    shell_run_child(&call, DIALECT_BASH, str_of(make_expand(make, command)), (struct values){ 0 }, false);
    return call.out->unknown
               ? UNKNOWN_TEXT
               : str_replace(make->arena, str_trim(buf_str(&call.out->text)), STR("\n"), STR(" "));
}

static const char *call_function(struct makefile *make, const char *name, struct str rest)
{
    struct function_call call = { name };
    if (equal(name, "shell"))
        return call_shell(make, rest);
    make->has_unseen_variables = make->has_unseen_variables || equal(name, "eval");
    if (among(name, "eval info warning error"))
        return "";
    for (size_t comma; call.count < MAX_ARGUMENTS; rest = str_from(rest, comma + 1)) {
        comma = make_find(rest, ",");
        call.arguments[call.count++] = str_slice(rest, 0, comma);
        if (comma == rest.len)
            break;
    }
    if (equal(name, "foreach"))
        return call_foreach(make, &call);
    if (equal(name, "call"))
        return call_variable(make, &call);
    if (!among(name, "if or"))
        return call_on_words(make, &call);
    const char *condition = make_expand(make, str_trim(call.arguments[0]));
    if (strstr(condition, "${") || call.count > 3)
        return UNKNOWN_TEXT;
    if (equal(name, "or"))
        return *condition ? condition : make_expand(make, call.arguments[1]);
    return make_expand(make, call.arguments[str_trim(str_of(condition)).len ? 1 : 2]);
}

/* What stands between the brackets of $(...). */
static const char *reference(struct makefile *make, struct str inner)
{
    struct arena *arena = make->arena;
    size_t end = make_find(inner, " \t:");
    if (end == inner.len)
        return value_of(make, str_of(make_expand(make, inner)));
    if (inner.ptr[end] != ':')
        return call_function(make, str_dup(arena, str_slice(inner, 0, end)), str_trim(str_from(inner, end)));
    struct str to = str_of(make_expand(make, str_from(inner, end + 1))), from = { 0 };
    str_next(&to, '=', &from);
    const char *stem = str_contains(from, STR("%")) ? "" : "%";
    return substituted(arena, format(arena, "%s%.*s", stem, STR_ARG(from)),
                       format(arena, "%s%.*s", stem, STR_ARG(to)),
                       str_of(reference(make, str_slice(inner, 0, end))));
}

const char *make_expand(struct makefile *make, struct str text)
{
    struct buf out = { make->arena };
    if (make->depth >= MAX_EXPANSION_DEPTH)
        return UNKNOWN_TEXT;
    make->depth++;
    for (size_t at; (at = str_find(text, STR("$"))) != STR_NOT_FOUND && at + 1 < text.len;) {
        char opening = text.ptr[at + 1];
        bool is_bracketed = is_one_of(opening, "({");
        buf_add(&out, str_slice(text, 0, at));
        text = str_from(text, at + 1 + is_bracketed);
        size_t len = is_bracketed ? make_find(text, opening == '(' ? ")" : "}") : 1;
        const char *value = UNKNOWN_TEXT;
        if (shell_spend(make->call->machine, 1))
            value = opening == '$' ? "$" : reference(make, str_slice(text, 0, len));
        buf_puts(&out, shell_spend(make->call->machine, strlen(value) / 256) ? value : UNKNOWN_TEXT);
        text = str_from(text, len + is_bracketed);
    }
    make->depth--;
    buf_add(&out, text);
    return buf_cstr(&out);
}
