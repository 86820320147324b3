/* Where a command reads from and writes to. */
#include "shell/invocation/invocation.h"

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

/* Returns the stream that fills the file, or NULL if the output goes where it went before. */
static struct stream *open_output(struct invocation *shell, const struct redirect *redirect,
                                  struct values fields)
{
    struct machine *machine = shell->machine;
    enum access_kind kind = redirect->kind == REDIRECT_APPEND ? ACCESS_EDIT : ACCESS_OVERWRITE;
    /* zsh writes to every word of a target, and Bash refuses more than one. */
    bool writes_each = machine->scope.dialect == DIALECT_ZSH || values_sure_count(fields) <= 1;
    machine->is_question = machine->is_question || fields.count != 1 || fields.items->may_vanish;
    for (; writes_each && fields.count > 1; fields.count--)
        target_write(shell, VEC_LAST(&fields), kind);
    struct value target = fields.count == 1 ? *fields.items : values_joined(machine, fields);
    if (is_passthrough(redirect, &target))
        return NULL;
    if (machine->script && !equal(target.text, "/dev/null"))
        shell->index = shell_record_command(machine, ">", (struct values){ &target, 1 });
    return target_write(shell, &target, kind);
}

enum truth redirects_open(struct machine *machine, const struct node *node, struct stream **in,
                          struct stream **out)
{
    struct invocation shell = {
        .machine = machine, .name = "a redirect", .in = *in, .out = *out, .index = NO_COMMAND
    };
    size_t first_change = machine->disk.changes.count;
    bool writes_file = false, is_doubtful = false;
    VEC_EACH (slot, &node->redirects) {
        const struct redirect *redirect = *slot;
        struct values fields = { 0 };
        if (redirect->kind == REDIRECT_TEXT)
            VEC_PUSH(machine->arena, &fields, expand_whole(machine, redirect->target));
        else
            expand_fields(machine, redirect->target, &fields);
        if (redirect->kind == REDIRECT_READ || redirect->kind == REDIRECT_TEXT) {
            struct value source = fields.count == 1 ? *fields.items : values_joined(machine, fields);
            struct stream *opened = open_input(&shell, redirect->kind, &source);
            *in = redirect->fd == 0 ? opened : *in;
            continue;
        }
        machine->is_question = false;
        struct stream *opened = open_output(&shell, redirect, fields);
        *out = opened && redirect->fd == 1 ? opened : *out;
        writes_file = writes_file || (opened && !equal(values_text_at(fields, 0), "/dev/null"));
        is_doubtful = is_doubtful || machine->is_question;
    }
    if (is_doubtful)
        disk_revise(machine, first_change, CHANGE_SURE, CHANGE_MAYBE);
    machine->is_question = is_doubtful;
    return writes_file || is_doubtful ? MAYBE : YES;
}
