/* Variables and functions, with a log by which their changes are undone. */
#include "secrets/redact.h"
#include "shell/machine/machine.h"

struct value value_of_text(const char *text)
{
    return (struct value){ text };
}

struct value value_unknown(void)
{
    return (struct value){ .text = UNKNOWN_TEXT, .pattern = "", .unknown = true };
}

static struct variable *variable_of(struct machine *machine, struct value value)
{
    struct variable *variable = ARENA_NEW(machine->arena, struct variable);
    VEC_PUSH(machine->arena, &variable->items, value);
    return variable;
}

struct values values_unknown(struct machine *machine)
{
    struct value value = value_unknown();
    value.may_vanish = true;
    return variable_of(machine, value)->items;
}

static struct value argument_count(struct machine *machine)
{
    VEC_EACH (argument, &machine->scope.arguments)
        if (argument->unknown || argument->may_vanish)
            return value_unknown();
    return value_of_text(format(machine->arena, "%zu", machine->scope.arguments.count));
}

static const struct variable *inherited(struct machine *machine, const char *name)
{
    if (equal(name, "PWD"))
        return variable_of(machine, machine->scope.cwd ? value_of_text(machine->scope.cwd) : value_unknown());
    if (among(name, "$ RANDOM BASHPID PPID"))
        return variable_of(machine, value_of_text("4194304")); /* names made from these are fresh */
    if (machine->script && (equal(name, "BASH_SOURCE") || (machine->script_name && equal(name, "0"))))
        return variable_of(machine,
                           value_of_text(*name == '0' ? machine->script_name : machine->script->path));
    if (equal(name, "#"))
        return variable_of(machine, argument_count(machine));
    if (among(name, UNKNOWN_NAME " ? ! - 0 _ OLDPWD SECONDS UID EUID OSTYPE HOSTTYPE MACHTYPE HOSTNAME "
                                 "LINENO FUNCNAME PIPESTATUS REPLY MAPFILE") ||
        starts_with(name, "BASH") || machine->scope.venue != VENUE_HERE)
        return variable_of(machine, value_unknown());
    const char *text = equal(name, "IFS") ? " \t\n" : getenv(name);
    return text ? variable_of(machine, value_of_text(text)) : NULL;
}

/* Expanded, a secret would lose the name by which redaction knows it. */
static const struct variable *masked(struct machine *machine, struct str name, const struct variable *real)
{
    struct value value = value_unknown();
    value.text = format(machine->arena, "${%.*s}", STR_ARG(name));
    if (real && real->items.count)
        value.origin = real->items.items->origin;
    if (real && real->items.count && equal(real->items.items->text, KEYCHAIN_TEXT))
        value.text = KEYCHAIN_TEXT;
    return variable_of(machine, value);
}

const struct variable *variable_get(struct machine *machine, struct str name)
{
    const struct variable *variable = map_get(&machine->variables, name);
    if (is_secret_name(name))
        return masked(machine, name, variable);
    if (variable && (variable->exported || variable->level == machine->scope.level))
        return variable;
    return inherited(machine, str_dup(machine->arena, name));
}

static void store(struct machine *machine, struct str name, struct variable *variable)
{
    struct map_entry *entry = map_entry(&machine->variables, name);
    VEC_PUSH(machine->arena, &machine->undo, (struct undo_entry){ name, entry->value });
    entry->value = variable;
}

void variable_set(struct machine *machine, struct str name, struct values items, bool exported)
{
    struct variable *before = map_get(&machine->variables, name),
                    *variable = ARENA_NEW(machine->arena, struct variable);
    exported = exported || (before ? before->exported : getenv(str_dup(machine->arena, name)) != NULL);
    bool is_opaque = before && before->is_opaque && before->level == machine->scope.level;
    *variable = (struct variable){ is_opaque ? values_unknown(machine) : items, exported,
                                   machine->scope.level, is_opaque };
    store(machine, name, variable);
    if (is_opaque && !machine->script)
        scope_note_shortcut(machine, UNWIND_SHELL);
}

static void make_opaque(struct machine *machine, struct str name, struct values items)
{
    variable_set(machine, name, items, false);
    ((struct variable *)map_get(&machine->variables, name))->is_opaque = true;
}

void variable_declare(struct machine *machine, struct str name, const char *letters)
{
    const struct variable *variable = *letters ? variable_get(machine, name) : NULL;
    struct values items = variable ? variable->items : (struct values){ 0 };
    /* A reference and the variable that it names change together. */
    if (strchr(letters, 'n') && items.count)
        make_opaque(machine, str_of(items.items->text), values_unknown(machine));
    if (strpbrk(letters, "nAlu"))
        make_opaque(machine, name, values_unknown(machine));
    else if (strpbrk(letters, "ri"))
        make_opaque(machine, name, items);
}

void variable_shuffle(struct machine *machine, struct str name)
{
    const struct variable *variable = variable_get(machine, name);
    struct values items = { 0 };
    for (size_t i = 0; variable && i < variable->items.count && shell_spend(machine, i % 8 == 7); i++) {
        VEC_PUSH(machine->arena, &items, variable->items.items[i]);
        items.items[i].may_vanish = true;
    }
    variable_set(machine, name, items, false);
}

const char *variable_separators(struct machine *machine)
{
    const struct variable *ifs = map_get(&machine->variables, STR("IFS"));
    if (!ifs || !ifs->items.count || ifs->level != machine->scope.level)
        return " \t\n";
    /* A script has as a rule put back the value that it saved. */
    if (ifs->items.items->unknown)
        return machine->script || ifs->items.items->unset ? " \t\n" : NULL;
    return ifs->items.items->text;
}

void variable_set_value(struct machine *machine, struct str name, struct value value, bool exported)
{
    variable_set(machine, name, variable_of(machine, value)->items, exported);
}

void variables_restore(struct machine *machine, size_t undo_count)
{
    while (machine->undo.count > undo_count) {
        struct undo_entry entry = machine->undo.items[--machine->undo.count];
        map_entry(&machine->variables, entry.name)->value = entry.before;
    }
}

void variable_make_local(struct machine *machine, struct str name)
{
    VEC_PUSH(machine->arena, &machine->locals,
             (struct undo_entry){ name, map_get(&machine->variables, name) });
}

void variables_drop_locals(struct machine *machine, size_t count)
{
    while (machine->locals.count > count) {
        struct undo_entry entry = machine->locals.items[--machine->locals.count];
        store(machine, entry.name, entry.before);
    }
}

void variables_blur_arithmetic(struct machine *machine, struct str expression)
{
    bool assigns = str_contains(expression, STR("=")) || str_contains(expression, STR("++")) ||
                   str_contains(expression, STR("--"));
    for (size_t len; assigns && expression.len; expression = str_from(expression, MAX(len, 1))) {
        len = syntax_name_length(expression);
        if (len)
            variable_set_value(machine, str_slice(expression, 0, len), value_unknown(), false);
    }
}

void function_define(struct machine *machine, struct str name, const struct node *body)
{
    struct variable *function = ARENA_NEW(machine->arena, struct variable);
    *function = (struct variable){ .body = body, .script = machine->script };
    store(machine, str_of(format(machine->arena, "%.*s()", STR_ARG(name))), function);
}

const struct variable *function_find(struct machine *machine, const char *name)
{
    const struct variable *function =
        map_get(&machine->variables, str_of(format(machine->arena, "%s()", name)));
    return function && function->body ? function : NULL;
}

static bool is_same_text(const struct variable *one, const struct variable *other)
{
    return one && other && one->items.count == 1 && other->items.count == 1 && one->level == other->level &&
           one->exported == other->exported && one->is_opaque == other->is_opaque &&
           !one->items.items->unknown && !one->items.items->may_vanish && !other->items.items->may_vanish &&
           equal(one->items.items->text, other->items.items->text);
}

void variables_blur(struct machine *machine, size_t undo_count)
{
    struct map changed = { machine->arena };
    for (size_t i = undo_count; i < machine->undo.count && shell_spend(machine, i % 8 == 7); i++) {
        struct str name = machine->undo.items[i].name;
        map_entry(&changed, name)->value = map_get(&machine->variables, name);
    }
    variables_restore(machine, undo_count);
    VEC_EACH (entry, &changed.entries) {
        const struct variable *last = entry->value, *before = map_get(&machine->variables, entry->key);
        if (last == before || is_same_text(last, before))
            continue;
        struct variable *blurred = ARENA_NEW(machine->arena, struct variable);
        *blurred = last ? *last : *before;
        if (blurred->body) {
            blurred->is_doubtful = !machine->script;
            blurred->earlier = blurred->earlier ? blurred->earlier : before;
        } else {
            blurred->items = values_unknown(machine);
            blurred->level = machine->scope.level;
        }
        store(machine, entry->key, blurred);
    }
}
