/* Lists and conditions. A branch that may run is taken, and what it set is then unknown. */
#include "shell/machine/machine.h"

struct doubt doubt_begin(struct machine *machine, struct stream *out)
{
    machine->doubts += machine->script != NULL;
    return (struct doubt){ scope_enter(machine), out, out->text.len };
}

void doubt_end(struct machine *machine, struct doubt doubt)
{
    machine->doubts -= machine->script != NULL;
    stream_doubt(doubt.out, doubt.printed);
    scope_blur(machine, doubt.outer);
}

static void run_doubtful(struct machine *machine, const struct node *node, struct stream *in,
                         struct stream *out)
{
    struct doubt doubt = doubt_begin(machine, out);
    shell_run_node(machine, node, in, out);
    doubt_end(machine, doubt);
}

enum truth branch_condition(struct machine *machine, const struct node *node, struct stream *in,
                            struct stream *out)
{
    machine->conditions++;
    enum truth truth = shell_run_node(machine, node, in, out);
    machine->conditions--;
    return truth;
}

static enum truth run_member(struct machine *machine, const struct node *list, size_t at, struct stream *in,
                             struct stream *out)
{
    bool is_tested = at + 1 < list->children.count && list->children.items[at + 1]->join != JOIN_THEN;
    return (is_tested ? branch_condition : shell_run_node)(machine, list->children.items[at], in, out);
}

/*
 * Runs the members from *at that && joins, after one whose result is not known, and leaves *at on the last.
 * What follows a question is in doubt. Any other command is expected to succeed, and fails in another pass.
 */
static enum truth run_chain(struct machine *machine, const struct node *list, size_t *at, struct stream *in,
                            struct stream *out)
{
    struct scope start = scope_enter(machine);
    struct doubt doubt = { 0 };
    VEC(size_t) weighty = { 0 };
    size_t step = 0;
    enum truth truth = MAYBE;
    for (; *at < list->children.count && list->children.items[*at]->join == JOIN_AND; ++*at) {
        if (truth == MAYBE && !doubt.out && machine->is_question) {
            doubt = doubt_begin(machine, out);
        } else if (truth == MAYBE && !doubt.out) {
            truth = step_fails(machine, false) ? NO : YES;
            step = machine->failures.steps;
        }
        if (truth == NO || machine->unwinding)
            continue;
        struct scope before = scope_enter(machine);
        truth = run_member(machine, list, *at, in, out);
        if (step && !doubt.out && scope_has_changed(machine, before)) {
            VEC_PUSH(machine->arena, &weighty, step);
            step = 0;
        }
    }
    --*at;
    VEC_EACH (each, &weighty)
        step_matters(machine, *each, false);
    if (doubt.out)
        doubt_end(machine, doubt);
    else if (machine->unwinding)
        scope_blur(machine, start);
    machine->is_question = machine->is_question || doubt.out;
    return truth == NO && !doubt.out ? NO : MAYBE;
}

/* What follows || runs only if the changes before it, from `first_change` on, have failed. */
static void run_fallback(struct machine *machine, const struct node *list, size_t at, size_t first_change,
                         struct stream *in, struct stream *out)
{
    VEC(struct disk_change *) doubted = { 0 };
    for (size_t i = first_change; i < machine->disk.changes.count && shell_spend(machine, i % 64 == 63); i++)
        if (machine->disk.changes.items[i]->certainty == CHANGE_SURE)
            VEC_PUSH(machine->arena, &doubted, machine->disk.changes.items[i]);
    disk_revise(machine, first_change, CHANGE_SURE, CHANGE_MAYBE);
    bool was_question = machine->is_question;
    struct doubt doubt = doubt_begin(machine, out);
    enum truth truth = run_member(machine, list, at, in, out);
    machine->is_question = was_question && !machine->unwinding && (truth == NO || machine->is_question);
    doubt_end(machine, doubt);
    VEC_EACH (change, &doubted)
        (*change)->certainty = CHANGE_SURE;
}

enum truth branch_list(struct machine *machine, const struct node *list, struct stream *in,
                       struct stream *out)
{
    enum truth truth = YES;
    size_t first_change = machine->disk.changes.count;
    for (size_t at = 0; at < list->children.count && !machine->unwinding; at++) {
        enum join join = list->children.items[at]->join;
        if (join == JOIN_THEN || truth == truth_of(join == JOIN_AND))
            truth = run_member(machine, list, at, in, out);
        else if (truth == MAYBE && join == JOIN_OR)
            run_fallback(machine, list, at, first_change, in, out);
        else if (truth == MAYBE)
            truth = run_chain(machine, list, &at, in, out);
    }
    return truth;
}

void branch_if(struct machine *machine, const struct node *node, struct stream *in, struct stream *out)
{
    struct node *const *children = node->children.items;
    struct doubt rest = { 0 };
    for (size_t i = 0; i < node->children.count && !machine->unwinding; i += 2) {
        bool otherwise = i + 1 == node->children.count;
        enum truth truth = otherwise ? YES : branch_condition(machine, children[i], in, out);
        if (truth == YES) {
            shell_run_node(machine, children[i + !otherwise], in, out);
            break;
        }
        if (truth == MAYBE && !machine->unwinding) {
            run_doubtful(machine, children[i + 1], in, out);
            rest = rest.out ? rest : doubt_begin(machine, out);
        }
    }
    if (rest.out)
        doubt_end(machine, rest);
}

static enum truth case_matches(struct machine *machine, const struct value *subject,
                               const struct words *patterns)
{
    enum truth truth = subject->unknown ? MAYBE : NO;
    for (size_t i = 0; i < patterns->count && !subject->unknown && shell_spend(machine, 1); i++) {
        struct value pattern = expand_whole(machine, patterns->items[i]);
        if (pattern.unknown)
            truth = MAYBE;
        else if (pattern_fits(pattern.pattern, subject->text))
            return YES;
    }
    return truth;
}

/* Where a script picks among its jobs by a word that we do not know, none of them is plain. */
void branch_case(struct machine *machine, const struct node *node, struct stream *in, struct stream *out)
{
    struct value subject = expand_whole(machine, node->words.items[0]);
    bool doubtful = false, fell = false, is_guess = machine->script && subject.unknown;
    machine->guesses += is_guess;
    machine->failures.risks++;
    VEC_EACH (slot, &node->children) {
        const struct node *body = *slot;
        enum truth truth = fell ? MAYBE : case_matches(machine, &subject, &body->words);
        if (truth == NO)
            continue;
        doubtful = doubtful || truth == MAYBE;
        if (doubtful)
            run_doubtful(machine, body, in, out);
        else
            shell_run_node(machine, body, in, out);
        fell = body->falls_through;
        if (machine->unwinding || (truth == YES && !fell))
            break;
    }
    machine->guesses -= is_guess;
}
