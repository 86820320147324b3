/* One simple command: its assignments, and the function or program that it names. */
#include "shell/scripts/scripts.h"

/* This bounds how many doubtful definitions of one name are followed. */
#define STEPS_PER_DEFINITION 128

static void assign(struct machine *machine, const struct assignment *assignment, bool exported)
{
    struct values items = { 0 };
    const struct variable *before = assignment->append ? variable_get(machine, assignment->name) : NULL;
    for (size_t i = 0; before && assignment->array && i < before->items.count && shell_spend(machine, 1); i++)
        VEC_PUSH(machine->arena, &items, before->items.items[i]);
    VEC_EACH (word, &assignment->values) {
        if (assignment->array && !assignment->is_element) {
            expand_fields(machine, *word, &items);
            continue;
        }
        struct value value = expand_whole(machine, *word);
        value.globs = false;
        before = assignment->is_element ? NULL : before;
        if (before && before->items.count == 1 && !value.unknown && !before->items.items->unknown &&
            !before->items.items->may_vanish && shell_spend(machine, strlen(before->items.items->text) / 64))
            value.text = format(machine->arena, "%s%s", before->items.items->text, value.text);
        else if (before && before->items.count)
            value = value_unknown();
        VEC_PUSH(machine->arena, &items, value);
    }
    variable_set(machine, assignment->name, pathnames_expand(machine, items), exported);
    if (assignment->is_element)
        variable_shuffle(machine, assignment->name);
}

static void call_function(struct machine *machine, const struct variable *function, struct values argv,
                          struct stream *in, struct stream *out)
{
    struct values outer = machine->scope.arguments;
    struct flow flow = machine->flow;
    size_t locals = machine->locals.count;
    struct script_visit visit =
        script_enter(machine, function->script ? function->script : machine->script, machine->caller);
    machine->scope.arguments = values_from(argv, 1);
    machine->flow.loops = 0;
    machine->flow.is_in_function = true;
    struct stretch call = stretch_begin(machine, UNWIND_FUNCTION, out);
    shell_run_node(machine, function->body, in, out);
    stretch_end(machine, call);
    machine->flow.loops = flow.loops;
    machine->flow.is_in_function = flow.is_in_function;
    machine->scope.arguments = outer;
    variables_drop_locals(machine, locals);
    script_leave(machine, visit);
}

/* Where a definition may not have run, each meaning that the name may have is followed. */
static enum truth run_named(struct machine *machine, const struct variable *function, struct values argv,
                            struct stream *in, struct stream *out)
{
    if (!function)
        return shell_run_program(machine, argv, in, out);
    argv = pathnames_expand(machine, argv);
    bool may_be_refused = machine->has_unmatched_glob;
    machine->has_unmatched_glob = false;
    if (function->is_doubtful) {
        struct doubt doubt = doubt_begin(machine, out);
        call_function(machine, function, argv, in, out);
        doubt_end(machine, doubt);
        doubt = doubt_begin(machine, out);
        if (shell_spend(machine, STEPS_PER_DEFINITION))
            run_named(machine, function->earlier, argv, in, out);
        doubt_end(machine, doubt);
    } else {
        call_function(machine, function, argv, in, out);
    }
    machine->has_unmatched_glob = may_be_refused;
    return MAYBE;
}

/* Assignments alone have the status of their last substitution. */
static enum truth end_assignments(struct machine *machine)
{
    if (machine->substituted != NO)
        return MAYBE;
    if (machine->scope.exits_on_error && !machine->conditions)
        machine->unwinding = UNWIND_SHELL;
    return NO;
}

/* The letters of the attributes that a command such as `declare -r` gives. */
static const char *attributes_of(struct machine *machine, struct values argv)
{
    struct buf letters = { machine->arena };
    buf_puts(&letters, equal(argv.items->text, "readonly") ? "r" : "");
    VEC_EACH (word, &argv)
        buf_puts(&letters, *word->text == '-' && !equal(argv.items->text, "export") ? word->text : "");
    return buf_cstr(&letters);
}

/* Bash expands the braces in `export name={a,b}`, as it would in any argument. */
static bool has_braces(struct machine *machine, struct word *word)
{
    struct words words = { 0 };
    return !braces_expand(machine->arena, word, &words) || words.count > 1;
}

/* An assignment before a command ends with it, unless the command exports the variable or makes it read-only.
 */
static void end_prefix(struct machine *machine, const struct node *node, size_t locals, size_t undo_count)
{
    VEC(struct str) touched = { 0 };
    for (size_t i = undo_count;
         i < machine->undo.count && !machine->script && shell_spend(machine, i % 8 == 7); i++)
        VEC_EACH (assignment, &node->assignments)
            if (str_eq(assignment->name, machine->undo.items[i].name))
                VEC_PUSH(machine->arena, &touched, assignment->name);
    variables_drop_locals(machine, locals);
    VEC_EACH (name, &touched)
        variable_set(machine, *name, values_unknown(machine), false);
}

/* Runs a command with its assignments, which last only if they are all that it is about. */
static enum truth run_words(struct machine *machine, const struct node *node, struct values argv,
                            struct stream *in, struct stream *out)
{
    const char *name = values_text_at(argv, 0);
    bool declares = among(name, "export local declare typeset readonly"), lasting = !name || declares;
    const char *attributes = declares ? attributes_of(machine, argv) : "";
    bool is_local = equal(name, "local") || (among(name, "declare typeset") && machine->flow.is_in_function &&
                                             !strchr(attributes, 'g'));
    size_t locals = machine->locals.count;
    VEC_EACH (assignment, &node->assignments) {
        if (is_local || !lasting)
            variable_make_local(machine, assignment->name);
        assign(machine, assignment, !lasting || equal(name, "export") || strchr(attributes, 'x'));
        if (declares && !assignment->array && has_braces(machine, *assignment->values.items))
            variable_set(machine, assignment->name, values_unknown(machine), false);
        variable_declare(machine, assignment->name, attributes);
    }
    for (size_t i = 1; declares && i < argv.count; i++)
        if (syntax_name_length(str_of(argv.items[i].text)) && !is_local)
            variable_declare(machine, str_of(argv.items[i].text), attributes);
    if (machine->unwinding)
        return MAYBE;
    if (!name) {
        /* $(< file) */
        origin_add(machine, &out->origin,
                   node->redirects.count && !node->assignments.count ? &in->origin : &out->origin);
        out->unknown = out->unknown || (node->redirects.count && in->unknown);
        return end_assignments(machine);
    }
    machine->declares = lasting && node->assignments.count;
    machine->is_question = false;
    size_t undo_count = machine->undo.count;
    enum truth truth = run_named(machine, function_find(machine, name), argv, in, out);
    if (!lasting && node->assignments.count)
        end_prefix(machine, node, locals, undo_count);
    return truth;
}

enum truth shell_run_command(struct machine *machine, const struct node *node, struct stream *in,
                             struct stream *out)
{
    struct values argv = { 0 };
    machine->substituted = MAYBE;
    machine->is_question = false;
    VEC_EACH (word, &node->words)
        expand_fields(machine, *word, &argv);
    struct scope before = scope_enter(machine);
    size_t printed = out->text.len;
    enum truth truth = run_words(machine, node, argv, in, out);
    if (!machine->has_unmatched_glob)
        return truth;
    machine->has_unmatched_glob = false;
    scope_blur(machine, before);
    stream_doubt(out, printed);
    scope_may_exit(machine);
    machine->is_question = true;
    return MAYBE;
}
