/* Loops. One that is known is followed round by round. Any other runs twice, in doubt. */
#include "shell/machine/machine.h"

static struct stretch loop_begin(struct machine *machine, struct stream *out)
{
    machine->flow.loops++;
    machine->failures.risks++;
    return stretch_begin(machine, UNWIND_LOOP, out);
}

static void loop_end(struct machine *machine, struct stretch loop)
{
    stretch_end(machine, loop);
    machine->flow.loops--;
    /* How far `break 2` or `continue 2` reaches is not worked out, so each outer loop may end here. */
    machine->flow.leaves_outer_loop = machine->flow.leaves_outer_loop && machine->flow.loops;
    if (machine->flow.leaves_outer_loop) {
        scope_note_shortcut(machine, UNWIND_ITERATION);
        scope_note_shortcut(machine, UNWIND_LOOP);
    }
}

/* Returns whether the loop goes on. */
static bool run_round(struct machine *machine, const struct node *body, struct stream *in, struct stream *out)
{
    struct stretch round = stretch_begin(machine, UNWIND_ITERATION, out);
    shell_run_node(machine, body, in, out);
    stretch_end(machine, round);
    return !machine->unwinding && shell_spend(machine, 1);
}

/* Returns whether the round changed anything, so that the next one may go another way. */
static bool run_doubtful_round(struct machine *machine, const struct node *body, struct stream *in,
                               struct stream *out)
{
    struct doubt doubt = doubt_begin(machine, out);
    bool goes_on = run_round(machine, body, in, out);
    bool has_changed = machine->script ? machine->undo.count > doubt.outer.undo_count
                                       : goes_on && scope_has_changed(machine, doubt.outer);
    doubt_end(machine, doubt);
    return has_changed;
}

/* Each line of a loose stream is read in turn, though that round may not happen. */
static enum truth test_loop(struct machine *machine, const struct node *loop, struct stream *in,
                            struct stream *out)
{
    bool is_loose = in->is_loose;
    in->is_loose = false;
    enum truth truth = branch_condition(machine, loop->children.items[0], in, out);
    in->is_loose = is_loose;
    return loop->negated ? truth_not(truth) : truth;
}

/* A `while` is known for as long as it uses up known lines, arguments or options. */
void loop_while(struct machine *machine, const struct node *node, struct stream *in, struct stream *out)
{
    const struct node *body = node->children.items[1];
    const struct scope *scope = &machine->scope;
    struct stretch loop = loop_begin(machine, out);
    size_t arguments = scope->arguments.count + (scope->arguments.count > 0);
    for (int doubtful_rounds = 0; doubtful_rounds < 2 && !machine->unwinding && shell_spend(machine, 0);) {
        size_t calls = in->read_calls, consumed = in->consumed, options = scope->options_read;
        enum truth truth = test_loop(machine, node, in, out);
        bool reads = in->read_calls > calls && !in->unknown;
        if (truth == NO || (reads && in->consumed == consumed))
            break;
        if (truth == MAYBE || in->is_loose)
            scope_note_shortcut(machine, UNWIND_LOOP);
        if (reads && in->is_loose) {
            run_doubtful_round(machine, body, in, out);
        } else if (reads ||
                   (truth == YES && (scope->arguments.count < arguments || scope->options_read > options))) {
            arguments = reads ? arguments : scope->arguments.count;
            run_round(machine, body, in, out);
        } else {
            doubtful_rounds += run_doubtful_round(machine, body, in, out) || scope->arguments.count ? 1 : 2;
        }
    }
    loop_end(machine, loop);
}

static void run_item(struct machine *machine, const struct node *loop, struct value item, struct stream *in,
                     struct stream *out)
{
    const struct node *body = loop->children.items[0];
    bool is_sure = !item.may_vanish || machine->script;
    struct scope before = scope_enter(machine);
    item.may_vanish = false;
    variable_set_value(machine, loop->name, item, false);
    if (is_sure) {
        run_round(machine, body, in, out);
        return;
    }
    if (run_doubtful_round(machine, body, in, out) && item.unknown) {
        variable_set_value(machine, loop->name, item, false);
        run_doubtful_round(machine, body, in, out);
    }
    scope_blur(machine, before);
}

void loop_for(struct machine *machine, const struct node *node, struct stream *in, struct stream *out)
{
    struct values items = { 0 };
    VEC_EACH (word, &node->words)
        expand_fields(machine, *word, &items);
    items = pathnames_expand(machine, items);
    struct stretch loop = loop_begin(machine, out);
    if (machine->has_unmatched_glob)
        scope_may_exit(machine);
    machine->has_unmatched_glob = false;
    for (size_t i = 0; i < items.count && !machine->unwinding && shell_spend(machine, 0); i++)
        run_item(machine, node, items.items[i], in, out);
    loop_end(machine, loop);
}
