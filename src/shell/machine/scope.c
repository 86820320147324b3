/* How what a command has set ends: with its subshell, or in doubt, if the command may not have run. */
#include "base/system/path.h"
#include "shell/machine/machine.h"

const struct folder_stack unknown_folders = { NULL, &unknown_folders };

struct scope scope_enter(const struct machine *machine)
{
    struct scope outer = machine->scope;
    outer.undo_count = machine->undo.count;
    outer.change_count = machine->disk.changes.count;
    outer.shortcut_count = machine->flow.shortcut_count;
    return outer;
}

void scope_follow_moves(struct machine *machine, size_t first_change)
{
    const char *cwd = machine->scope.cwd, *resolved = NULL;
    for (size_t i = machine->disk.moves.count; cwd && i-- > 0 && shell_spend(machine, i % 64 == 63);) {
        const struct move *move = &machine->disk.moves.items[i];
        if (move->change->time < first_change)
            break;
        resolved = resolved ? resolved : path_resolve(machine->arena, NULL, cwd);
        if (!move->is_hard_link && (path_within(cwd, move->from) || path_within(resolved, move->from)))
            machine->scope.cwd = NULL;
    }
}

void scope_leave(struct machine *machine, struct scope outer)
{
    variables_restore(machine, outer.undo_count);
    machine->scope = outer;
    scope_follow_moves(machine, outer.change_count);
    machine->unwinding = UNWIND_NONE;
}

bool scope_has_changed(const struct machine *machine, struct scope outer)
{
    return machine->undo.count > outer.undo_count || machine->disk.changes.count > outer.change_count ||
           machine->scope.arguments.items != outer.arguments.items ||
           memcmp(&machine->scope.words, &outer.words, sizeof outer.words) != 0;
}

static const struct scope *snapshot(struct machine *machine)
{
    struct scope *now = ARENA_NEW(machine->arena, struct scope);
    *now = scope_enter(machine);
    return now;
}

void scope_note_shortcut(struct machine *machine, enum unwinding kind)
{
    if (!kind || (machine->script && kind != UNWIND_SHELL))
        return;
    machine->flow.shortcut_count += kind != UNWIND_SHELL;
    if (!machine->flow.shortcuts[kind])
        machine->flow.shortcuts[kind] = snapshot(machine);
}

void scope_shelve_changes(struct machine *machine, size_t first)
{
    disk_revise(machine, first, CHANGE_SURE, CHANGE_SHELVED);
    disk_revise(machine, first, CHANGE_MAYBE, CHANGE_SHELVED);
}

void scope_run_trap(struct machine *machine)
{
    const char *code = machine->scope.trap;
    if (!code || machine->script)
        return;
    struct scope outer = scope_enter(machine);
    struct flow flow = machine->flow;
    enum unwinding unwinding = machine->unwinding;
    struct stream *out = stream_new(machine);
    machine->scope.trap = NULL;
    machine->unwinding = UNWIND_NONE;
    out->shown = true;
    shell_run_source(machine, str_of(code), stream_new(machine), out);
    origin_show(machine, &out->origin);
    scope_shelve_changes(machine, outer.change_count);
    scope_leave(machine, outer);
    machine->flow = flow;
    machine->unwinding = unwinding;
}

void scope_may_exit(struct machine *machine)
{
    scope_run_trap(machine);
    scope_note_shortcut(machine, UNWIND_SHELL);
}

static void blur_settings(struct machine *machine, const struct scope *outer)
{
    struct scope *scope = &machine->scope;
    if (scope->arguments.items != outer->arguments.items)
        scope->arguments = values_unknown(machine);
    if (!equal(scope->cwd, outer->cwd))
        scope->cwd = NULL;
    if (scope->folders != outer->folders)
        scope->folders = &unknown_folders;
    if (memcmp(&scope->words, &outer->words, sizeof outer->words) != 0 && !machine->script)
        scope->words.is_unknown = true;
    if (outer->trap && scope->trap != outer->trap && shell_spend(machine, strlen(outer->trap) / 64))
        scope->trap = format(machine->arena, "(%s\n)\n%s", outer->trap, scope->trap ? scope->trap : "");
    scope->traces = scope->traces && outer->traces;
    scope->may_exit_on_error = scope->may_exit_on_error || outer->may_exit_on_error;
    scope->exits_on_error = scope->exits_on_error && outer->exits_on_error;
}

void scope_blur(struct machine *machine, struct scope outer)
{
    enum unwinding unwinding = machine->unwinding;
    disk_revise(machine, outer.change_count, CHANGE_SURE, CHANGE_MAYBE);
    if (unwinding == UNWIND_SHELL)
        scope_run_trap(machine);
    if (unwinding == UNWIND_SHELL && machine->flow.shortcut_count == outer.shortcut_count) {
        /* What a branch did before it left the shell cannot matter to what follows it. */
        scope_shelve_changes(machine, outer.change_count);
        scope_leave(machine, outer);
    } else {
        variables_blur(machine, outer.undo_count);
        blur_settings(machine, &outer);
        machine->unwinding = UNWIND_NONE;
    }
    /* All that a shortcut within the branch may have skipped is in doubt by now, so it counts from here. */
    for (enum unwinding kind = UNWIND_NONE; kind <= UNWIND_SHELL; kind++)
        if (machine->flow.shortcuts[kind] && machine->flow.shortcuts[kind]->undo_count > outer.undo_count)
            machine->flow.shortcuts[kind] = snapshot(machine);
    scope_note_shortcut(machine, unwinding);
}

struct stretch stretch_begin(struct machine *machine, enum unwinding kind, struct stream *out)
{
    struct stretch stretch = { kind, machine->flow.shortcuts[kind], out, out->text.len };
    machine->flow.shortcuts[kind] = NULL;
    return stretch;
}

void stretch_end(struct machine *machine, struct stretch stretch)
{
    const struct scope *shortcut = machine->flow.shortcuts[stretch.kind];
    if (machine->unwinding == stretch.kind)
        machine->unwinding = UNWIND_NONE;
    if (shortcut) {
        scope_blur(machine, *shortcut);
        stream_doubt(stretch.out, stretch.printed);
    }
    machine->flow.shortcuts[stretch.kind] = stretch.outer_shortcut;
}

struct subshell subshell_begin(struct machine *machine, struct stream *out)
{
    struct subshell subshell = { scope_enter(machine), machine->flow, out, out->text.len };
    machine->flow = (struct flow){ .is_in_function = machine->flow.is_in_function };
    machine->scope.trap = NULL;
    return subshell;
}

void subshell_end(struct machine *machine, struct subshell subshell)
{
    scope_run_trap(machine);
    for (enum unwinding kind = UNWIND_NONE; kind <= UNWIND_SHELL; kind++) {
        if (!machine->flow.shortcuts[kind])
            continue;
        disk_revise(machine, machine->flow.shortcuts[kind]->change_count, CHANGE_SURE, CHANGE_MAYBE);
        if (!machine->script)
            stream_doubt(subshell.out, subshell.printed);
    }
    disk_revise(machine, subshell.outer.change_count, CHANGE_SHELVED, CHANGE_MAYBE);
    scope_leave(machine, subshell.outer);
    machine->flow = subshell.flow;
}
