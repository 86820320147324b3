/* PowerShell's strings, variables and the few operators that choose files. */
#include "base/system/file.h"
#include "base/system/path.h"
#include "base/text/regex.h"
#include "shell/windows/powershell.h"

#define MAX_EXPRESSION_WORDS 256

struct values powershell_one(struct machine *machine, struct value value)
{
    struct values values = { 0 };
    VEC_PUSH(machine->arena, &values, value);
    return values;
}

struct value powershell_reference(struct machine *machine, const char *label, struct str name)
{
    struct value value = value_unknown();
    value.text = format(machine->arena, "%s${%.*s}", label, STR_ARG(name));
    return value;
}

static struct values of_truth(struct machine *machine, enum truth truth)
{
    return powershell_one(machine,
                          truth == MAYBE ? value_unknown() : value_of_text(truth == YES ? "True" : "False"));
}

enum truth powershell_truth(struct values values)
{
    if (values.count && values.items->unknown)
        return MAYBE;
    return truth_of(values.count && *values.items->text && !equal(values.items->text, "False"));
}

/* Its variables are kept apart from the environment's, under their names with the dollar sign. */
static struct str key_of(struct machine *machine, struct str name)
{
    return str_of(format(machine->arena, "$%s", str_lower(machine->arena, name)));
}

void powershell_set(struct machine *machine, struct str name, struct values values)
{
    bool is_exported = str_starts_nocase(name, STR("env:"));
    variable_set(machine, is_exported ? str_from(name, strlen("env:")) : key_of(machine, name), values,
                 is_exported);
}

static struct values variable_named(struct machine *machine, struct str name)
{
    const char *key = key_of(machine, name).ptr;
    const struct variable *variable = map_get(&machine->variables, str_of(key));
    if (variable)
        return variable->items;
    if (starts_with(key, "$env:"))
        return powershell_one(machine, windows_variable(machine, str_from(name, strlen("env:"))));
    if (among(key, "$home $pwd"))
        return powershell_one(machine, windows_variable(machine, name));
    if (among(key, "$true $false"))
        return of_truth(machine, truth_of(equal(key, "$true")));
    if (equal(key, "$psscriptroot") && machine->script)
        return powershell_one(machine, value_of_text(path_parent(machine->arena, machine->script->path)));
    return equal(key, "$null") ? (struct values){ 0 } : powershell_one(machine, value_unknown());
}

/* Takes $name, ${name} or $(code) off the text. */
static struct values take_variable(struct invocation *call, struct str *text)
{
    struct str rest = str_from(*text, 1);
    bool is_bracketed = rest.len && is_one_of(*rest.ptr, "({");
    size_t length = is_bracketed ? powershell_nested_length(rest) : syntax_name_length(rest);
    if (str_starts_nocase(rest, STR("env:")))
        length += 1 + syntax_name_length(str_from(rest, length + 1));
    *text = str_from(rest, length);
    if (str_starts(rest, STR("(")))
        return powershell_block(call, str_slice(rest, 0, length), true);
    if (!length)
        return powershell_one(call->machine, value_of_text("$"));
    return variable_named(call->machine, str_slice(rest, is_bracketed, length - is_bracketed));
}

/* In a bare word quotes group, and within double quotes they are text. */
static struct value interpolated(struct invocation *call, struct str text, bool is_quoted)
{
    struct machine *machine = call->machine;
    struct buf out = { machine->arena };
    struct value whole = value_of_text("");
    while (text.len) {
        size_t length = 1;
        if (*text.ptr == '$' || (*text.ptr == '"' && !is_quoted)) {
            length = *text.ptr == '"' ? powershell_nested_length(text) : 0;
            struct value part = length ? interpolated(call, str_slice(text, 1, length - 1), true)
                                       : values_joined(machine, take_variable(call, &text));
            buf_puts(&out, shell_spend(machine, strlen(part.text) / 64) ? part.text : "");
            whole.unknown = whole.unknown || part.unknown;
            origin_add(machine, &whole.origin, &part.origin);
        } else if (*text.ptr == '\'' && !is_quoted) {
            length = powershell_nested_length(text);
            buf_add(&out, str_slice(text, 1, length - 1));
        } else if (*text.ptr == '`' && text.len > 1) {
            length = 2;
            buf_putc(&out, (char)(text.ptr[1] == 'n' ? '\n' : text.ptr[1]));
        } else {
            buf_putc(&out, *text.ptr);
        }
        text = str_from(text, length);
    }
    whole.text = buf_cstr(&out);
    whole.pattern = "";
    return whole;
}

static struct value member_of(struct invocation *call, struct value item, const char *member)
{
    struct machine *machine = call->machine;
    struct value unknown = value_unknown();
    unknown.origin = item.origin;
    if (equal(member, "delete"))
        windows_run_as(call, LIST("rm", "-r", "--"),
                       windows_paths(machine, powershell_one(machine, item), false));
    if (among(member, "fullname path pspath providerpath"))
        return item;
    if (item.unknown && starts_with(item.text, ENVIRONMENT_ITEM) && among(member, "name key value")) {
        struct str rest = str_of(item.text + strlen(ENVIRONMENT_ITEM)), name = { 0 };
        str_next(&rest, '=', &name);
        return equal(member, "value") ? powershell_reference(machine, "", name)
                                      : value_of_text(str_dup(machine->arena, name));
    }
    if (item.unknown)
        return unknown;
    if (equal(member, "name"))
        return value_of_text(path_name(item.text));
    if (equal(member, "extension"))
        return value_of_text(path_extension(item.text));
    if (equal(member, "psiscontainer"))
        return value_of_text(is_folder(item.text) ? "True" : "False");
    return among(member, "directoryname directory parent")
               ? value_of_text(path_parent(machine->arena, item.text))
               : unknown;
}

static struct values with_members(struct invocation *call, struct values items, struct str rest)
{
    struct machine *machine = call->machine;
    while (str_skip(&rest, STR("."))) {
        size_t length = syntax_name_length(rest);
        const char *member = str_lower(machine->arena, str_slice(rest, 0, length));
        struct values members = { 0 };
        VEC_EACH (item, &items)
            if (shell_spend(machine, 1))
                VEC_PUSH(machine->arena, &members, member_of(call, *item, member));
        items = members;
        rest = str_from(rest, length);
    }
    if (!rest.len)
        return items;
    struct value tail = is_one_of(*rest.ptr, "([") ? value_unknown() : interpolated(call, rest, false);
    return powershell_one(machine, windows_concat(machine, values_joined(machine, items), tail));
}

/* [System.IO.File]::Delete("a"), or a cast such as [string]$a. */
static struct values typed(struct invocation *call, struct str word)
{
    struct machine *machine = call->machine;
    size_t end = powershell_nested_length(word);
    struct str type = str_slice(word, 1, end - 1), rest = str_from(word, end);
    if (!str_skip(&rest, STR("::")))
        return rest.len && *rest.ptr != '[' && !str_starts_nocase(type, STR("bool"))
                   ? powershell_word(call, rest)
                   : powershell_one(machine, value_unknown());
    size_t length = syntax_name_length(rest);
    const char *name =
        format(machine->arena, "%.*s::%.*s", STR_ARG(str_from(type, str_after_last(type, '.'))),
               STR_ARG(str_slice(rest, 0, length)));
    return cmdlet_run_static(call, str_lower(machine->arena, str_of(name)),
                             powershell_block(call, str_from(rest, length), true));
}

struct values powershell_word(struct invocation *call, struct str word)
{
    struct machine *machine = call->machine;
    if (str_starts(word, STR("@'")))
        return powershell_one(machine,
                              value_of_text(str_dup(machine->arena, str_slice(word, 3, word.len - 3))));
    if (str_starts(word, STR("@\"")))
        return powershell_one(machine, interpolated(call, str_slice(word, 3, word.len - 3), true));
    if (str_starts(word, STR("@(")))
        word = str_from(word, 1);
    if (str_starts(word, STR("("))) {
        size_t length = powershell_nested_length(word);
        return with_members(call, powershell_block(call, str_slice(word, 0, length), true),
                            str_from(word, length));
    }
    if (str_starts(word, STR("$"))) {
        struct values items = take_variable(call, &word);
        return with_members(call, items, word);
    }
    if (str_starts(word, STR("[")))
        return typed(call, word);
    return powershell_one(machine, word.len && is_one_of(*word.ptr, "@{") ? value_unknown()
                                                                          : interpolated(call, word, false));
}

static enum truth compare(struct arena *arena, struct values left, const char *operation, struct values right)
{
    enum truth truth = NO;
    if (left.count != 1 || left.items->unknown ||
        !among(operation, "-eq -ne -like -notlike -in -notin -match -notmatch"))
        return MAYBE;
    VEC_EACH (other, &right) {
        struct regex *regex = NULL;
        if (other->unknown || (ends_with(operation, "match") &&
                               !regex_compile(arena, format(arena, "(?i)%s", other->text), &regex, NULL)))
            return MAYBE;
        if (regex)
            truth = regex_find(regex, str_of(left.items->text), 0) ? YES : truth;
        else if (ends_with(operation, "like") ? windows_name_matches(arena, other->text, left.items->text)
                                              : str_eq_nocase(str_of(other->text), str_of(left.items->text)))
            truth = YES;
    }
    return starts_with(operation, "-n") ? truth_not(truth) : truth;
}

static struct values combine(struct machine *machine, struct values left, const char *operation,
                             struct values right)
{
    if (equal(operation, ",")) {
        struct values both = values_prefixed(machine, NULL, left);
        VEC_EACH (item, &right)
            if (shell_spend(machine, 1))
                VEC_PUSH(machine->arena, &both, *item);
        return both;
    }
    if (equal(operation, "+"))
        return left.count == 1 ? powershell_one(machine, windows_concat(machine, *left.items,
                                                                        values_joined(machine, right)))
                               : combine(machine, left, ",", right);
    if (!among(operation, "-and -or"))
        return of_truth(machine, compare(machine->arena, left, operation, right));
    enum truth decisive = truth_of(equal(operation, "-or")), a = powershell_truth(left),
               b = powershell_truth(right);
    return of_truth(machine, a == decisive || b == truth_not(decisive) ? a : b);
}

/* The higher, the later an operator is applied. 0 for any other word. */
static int looseness(struct arena *arena, struct str word)
{
    if (str_starts(word, STR("-")) && !str_eq_nocase(word, STR("-not")))
        return among(str_lower(arena, word), "-and -or") ? 4 : 3;
    if (str_eq(word, STR("+")))
        return 2;
    return str_eq(word, STR(","));
}

struct values powershell_expression(struct invocation *call, struct slices words)
{
    struct machine *machine = call->machine;
    size_t split = 0;
    if (!words.count)
        return (struct values){ 0 };
    if (words.count > MAX_EXPRESSION_WORDS || !shell_spend(machine, 1 + words.count / 8))
        return powershell_one(machine, value_unknown());
    for (size_t at = 1; at < words.count; at++)
        if (looseness(machine->arena, words.items[at]) >=
            (split ? looseness(machine->arena, words.items[split]) : 1))
            split = at;
    if (split) {
        struct values left = powershell_expression(call, (struct slices){ words.items, split });
        return combine(machine, left, str_lower(machine->arena, words.items[split]),
                       powershell_expression(call, slices_from(words, split + 1)));
    }
    if (str_eq(*words.items, STR("!")) || str_eq_nocase(*words.items, STR("-not")))
        return of_truth(machine,
                        truth_not(powershell_truth(powershell_expression(call, slices_from(words, 1)))));
    return words.count == 1 ? powershell_word(call, *words.items) : powershell_one(machine, value_unknown());
}
