/* Follows commands: pipes, assignments, functions and redirects. */
#include "base/system/path.h"
#include "base/text/text.h"
#include "shell/scripts/scripts.h"

/* A level of the syntax is up to four nodes, and functions recurse. */
#define MAX_NESTING (5 * SYNTAX_MAX_DEPTH)

bool shell_spend(struct machine *machine, size_t steps)
{
    machine->steps += steps;
    return machine->steps <= SHELL_MAX_STEPS;
}

struct stream *stream_new(struct machine *machine)
{
    struct stream *stream = ARENA_NEW(machine->arena, struct stream);
    stream->text.arena = machine->arena;
    return stream;
}

void stream_doubt(struct stream *stream, size_t printed)
{
    stream->unknown = stream->unknown || stream->text.len > printed;
}

void shell_note_unseen(struct machine *machine)
{
    machine->effects->read_only = false;
    machine->disk.has_unseen_files = true;
}

void origin_add(struct machine *machine, struct origin *to, const struct origin *from)
{
    to->downloaded = to->downloaded || from->downloaded;
    for (size_t i = 0, count = from->reads.count;
         to != from && i < count && shell_spend(machine, i % 16 == 15); i++)
        VEC_PUSH(machine->arena, &to->reads, from->reads.items[i]);
}

void origin_show(struct machine *machine, const struct origin *origin)
{
    VEC_EACH (index, &origin->reads)
        machine->effects->accesses.items[*index].shown = true;
}

static enum truth run_subshell(struct machine *machine, const struct node *node, struct stream *in,
                               struct stream *out)
{
    struct subshell subshell = subshell_begin(machine, out);
    enum truth truth = shell_run_node(machine, node, in, out);
    if (machine->flow.shortcuts[UNWIND_SHELL] && !machine->script) {
        machine->is_question = machine->is_question || truth == NO;
        truth = MAYBE;
    }
    subshell_end(machine, subshell);
    return truth;
}

struct stream *shell_run_captured(struct machine *machine, const struct node *body)
{
    struct stream *in = stream_new(machine), *out = stream_new(machine);
    in->unknown = out->wanted = true;
    enum unwinding unwinding = machine->unwinding;
    /* Bash does not pass `set -e` on to a substitution. */
    machine->conditions++;
    machine->substituted = run_subshell(machine, body, in, out);
    machine->conditions--;
    machine->unwinding = unwinding;
    return out;
}

static enum truth run_pipeline(struct machine *machine, const struct node *node, struct stream *in,
                               struct stream *out)
{
    enum truth truth = MAYBE;
    size_t count = node->children.count, undo_count = machine->undo.count;
    const char *cwd = machine->scope.cwd;
    for (size_t i = 0; i < count; i++) {
        struct stream *next = i + 1 < count ? stream_new(machine) : out;
        next->wanted = next->wanted || next != out;
        /* zsh runs the last command itself, so what that reads or sets lasts. */
        if (count > 1 && (next != out || machine->scope.dialect != DIALECT_ZSH))
            truth = run_subshell(machine, node->children.items[i], in, next);
        else
            truth = shell_run_node(machine, node->children.items[i], in, next);
        in = next;
    }
    /* Bash's subshell would have taken those changes with it. */
    if (count > 1 && (machine->undo.count != undo_count || machine->scope.cwd != cwd || machine->unwinding))
        machine->differs_from_bash = true;
    bool may_fail = truth == NO || (truth == MAYBE && machine->is_question);
    if (may_fail && !node->negated && !machine->conditions && !machine->unwinding &&
        (machine->scope.exits_on_error || machine->scope.may_exit_on_error))
        scope_may_exit(machine);
    machine->is_question = may_fail || node->negated;
    return node->negated ? truth_not(truth) : truth;
}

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
        if (shell_spend(machine, SHELL_MAX_STEPS / MAX_NESTING / 8))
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

static enum truth run_double_test(struct machine *machine, const struct node *node)
{
    struct values words = { 0 };
    VEC_EACH (word, &node->words)
        VEC_PUSH(machine->arena, &words, expand_whole(machine, *word));
    return condition_test(machine, words, true);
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
    enum truth truth = run_named(machine, function_find(machine, name), argv, in, out);
    if (!lasting && node->assignments.count)
        variables_drop_locals(machine, locals);
    return truth;
}

static enum truth run_command(struct machine *machine, const struct node *node, struct stream *in,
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

static void run_apart(struct machine *machine, const struct node *node, struct stream *in, struct stream *out)
{
    size_t first_change = machine->disk.changes.count;
    run_subshell(machine, node->children.items[0], in, out);
    /* A job in the background may not be done when the next command starts. */
    if (node->is_background)
        disk_revise(machine, first_change, CHANGE_SURE, CHANGE_MAYBE);
}

static enum truth run_bare(struct machine *machine, const struct node *node, struct stream *in,
                           struct stream *out)
{
    switch (node->kind) {
    case NODE_COMMAND:
        return run_command(machine, node, in, out);
    case NODE_TEST:
        return run_double_test(machine, node);
    case NODE_ARITHMETIC:
        variables_blur_arithmetic(machine, node->name);
        machine->is_question = true;
        break;
    case NODE_PIPELINE:
        return run_pipeline(machine, node, in, out);
    case NODE_LIST:
        return branch_list(machine, node, in, out);
    case NODE_SUBSHELL:
        run_apart(machine, node, in, out);
        break;
    case NODE_IF:
        branch_if(machine, node, in, out);
        break;
    case NODE_WHILE:
        loop_while(machine, node, in, out);
        break;
    case NODE_FOR:
        loop_for(machine, node, in, out);
        break;
    case NODE_CASE:
        branch_case(machine, node, in, out);
        break;
    case NODE_FUNCTION:
        function_define(machine, node->name, node->children.items[0]);
        break;
    }
    return MAYBE;
}

static struct stream *open_input(struct invocation *shell, enum redirect_kind kind,
                                 const struct value *target)
{
    struct stream *in = stream_new(shell->machine);
    if (kind == REDIRECT_READ && !target->stream) {
        target_read(shell, target, false, &in->origin);
        in->unknown = true;
        in->file = target_path(shell->machine, target);
        return in;
    }
    buf_puts(&in->text, target->text);
    in->unknown = target->unknown;
    origin_add(shell->machine, &in->origin, &target->origin);
    return in;
}

static bool is_passthrough(const struct redirect *redirect, const struct value *target)
{
    if (redirect->kind == REDIRECT_DUPLICATE)
        return !redirect->fd || target->unknown || is_digit(*target->text) || equal(target->text, "-");
    return target->stream || among(target->text, "/dev/stdout /dev/stderr /dev/tty");
}

static enum truth run_redirected(struct machine *machine, const struct node *node, struct stream *in,
                                 struct stream *out)
{
    struct invocation shell = {
        .machine = machine, .name = "a redirect", .in = in, .out = out, .index = NO_COMMAND
    };
    size_t first_command = machine->effects->commands.count, first_access = machine->effects->accesses.count;
    bool may_fail = false, is_doubtful = false;
    VEC_EACH (slot, &node->redirects) {
        const struct redirect *redirect = *slot;
        struct values fields = { 0 };
        if (redirect->kind == REDIRECT_TEXT)
            VEC_PUSH(machine->arena, &fields, expand_whole(machine, redirect->target));
        else
            expand_fields(machine, redirect->target, &fields);
        /* zsh writes to every word of a target, and Bash refuses more than one. */
        bool is_output = redirect->kind != REDIRECT_READ && redirect->kind != REDIRECT_TEXT;
        bool writes_each =
            is_output && (machine->scope.dialect == DIALECT_ZSH || values_sure_count(fields) <= 1);
        is_doubtful = is_doubtful || (is_output && (fields.count != 1 || fields.items->may_vanish));
        for (; writes_each && fields.count > 1; fields.count--)
            target_write(&shell, VEC_LAST(&fields),
                         redirect->kind == REDIRECT_APPEND ? ACCESS_EDIT : ACCESS_OVERWRITE);
        struct value target = fields.count == 1 ? *fields.items : values_joined(machine, fields);

        if (!is_output) {
            struct stream *opened = open_input(&shell, redirect->kind, &target);
            in = redirect->fd == 0 ? opened : in;
        } else if (!is_passthrough(redirect, &target)) {
            if (machine->script && !equal(target.text, "/dev/null"))
                shell.index = shell_record_command(machine, ">", (struct values){ &target, 1 });
            machine->is_question = false;
            size_t first_change = machine->disk.changes.count;
            struct stream *content = target_write(
                &shell, &target, redirect->kind == REDIRECT_APPEND ? ACCESS_EDIT : ACCESS_OVERWRITE);
            is_doubtful = is_doubtful || machine->is_question;
            if (is_doubtful)
                disk_revise(machine, first_change, CHANGE_SURE, CHANGE_MAYBE);
            out = redirect->fd == 1 ? content : out;
            may_fail = may_fail || !equal(target.text, "/dev/null");
        }
    }
    size_t last_access = machine->effects->accesses.count;
    struct scope before = scope_enter(machine);
    enum truth truth = run_bare(machine, node, in, out);
    /* A command does not run if its redirect fails. */
    if (is_doubtful && !machine->script) {
        scope_blur(machine, before);
        machine->is_question = true;
    }
    /* A rule that allows the command covers its redirects. */
    for (size_t i = first_access; i < last_access && machine->effects->commands.count > first_command; i++)
        if (machine->effects->accesses.items[i].command == NO_COMMAND)
            machine->effects->accesses.items[i].command = first_command;
    return truth == YES && may_fail ? MAYBE : truth;
}

enum truth shell_run_node(struct machine *machine, const struct node *node, struct stream *in,
                          struct stream *out)
{
    if (!shell_spend(machine, machine->depth < MAX_NESTING ? 1 : SHELL_MAX_STEPS))
        return MAYBE;
    if (machine->script && (node->kind == NODE_COMMAND || node->redirects.count))
        script_seek(machine->script, node->start);
    machine->depth++;
    enum truth truth = (node->redirects.count ? run_redirected : run_bare)(machine, node, in, out);
    machine->depth--;
    return truth;
}

void shell_give_up(struct machine *machine, struct str source, const char *why)
{
    const char *program = machine->script ? NULL : shell_destructive_word(machine->arena, source);
    shell_note_unseen(machine);
    if (program)
        effects_find(machine->effects, "shell.unreadable",
                     format(machine->arena, "'%s' stands in %s", program, why), NO_COMMAND);
}

enum truth shell_run_source(struct machine *machine, struct str source, struct stream *in, struct stream *out)
{
    struct str unparsed = { 0 };
    if (!shell_spend(machine, source.len / 64))
        return MAYBE;
    enum truth truth = shell_run_node(
        machine, syntax_parse(machine->arena, machine->scope.dialect, source, &unparsed), in, out);
    if (unparsed.len)
        shell_give_up(machine, unparsed, "a part that does not parse");
    return truth;
}
