/* The shell's working folder, and what is in a folder: cd, pushd, popd, pwd and ls. */
#include "base/system/path.h"
#include "shell/invocation/invocation.h"

/* Where CDPATH finds a folder of this name: `local` if nowhere else, and NULL if that is not known. */
static const char *search_cdpath(struct machine *machine, const char *name, const char *local)
{
    const struct variable *cdpath = variable_get(machine, STR("CDPATH"));
    if (!cdpath || !cdpath->items.count || *name == '/' || machine->script ||
        among(str_dup(machine->arena, (struct str){ name, strcspn(name, "/") }), ". .."))
        return local;
    if (cdpath->items.items->unknown)
        return NULL;
    for (struct str rest = str_of(cdpath->items.items->text), entry; str_next(&rest, ':', &entry);) {
        struct value candidate =
            value_of_text(path_join(machine->arena, str_dup(machine->arena, entry), name));
        const char *path = target_path(machine, &candidate);
        unsigned kinds = path ? disk_look(machine, path).kinds : IS_NOTHING;
        if (!(kinds & IS_FOLDER))
            continue;
        /* zsh tries the working folder first, and Bash last. */
        machine->differs_from_bash = true;
        if (machine->scope.dialect == DIALECT_ZSH && local && disk_look(machine, local).kinds == IS_FOLDER)
            return local;
        return kinds == IS_FOLDER ? path : NULL;
    }
    return local;
}

static const char *physical(struct machine *machine, const char *path)
{
    struct strings paths = path ? disk_look(machine, path).paths : (struct strings){ 0 };
    return paths.count == 1 ? *paths.items : NULL;
}

static enum truth change_folder(struct invocation *call, const char *path, bool is_physical)
{
    struct machine *machine = call->machine;
    struct scope *scope = &machine->scope;
    /* In a substitution, a folder that is missing leaves the value empty. */
    if (path && !target_expect_folder(machine, path, !call->out->wanted)) {
        if (scope->exits_on_error && !machine->conditions)
            machine->unwinding = UNWIND_SHELL;
        return NO;
    }
    const char *logical = path ? path_normal(machine->arena, NULL, path) : NULL;
    variable_set_value(machine, STR("OLDPWD"), scope->cwd ? value_of_text(scope->cwd) : value_unknown(),
                       false);
    is_physical = is_physical || (path && !(disk_look(machine, logical).kinds & IS_FOLDER));
    scope->cwd = is_physical ? physical(machine, path) : logical;
    return path ? YES : MAYBE;
}

static enum truth run_cd(struct invocation *call)
{
    struct machine *machine = call->machine;
    struct options options = options_of(call);
    struct values operands = pathnames_expand_exactly(machine, options.operands);
    if (!operands.count || equal(operands.items->text, "-")) {
        const struct variable *implied = variable_get(machine, operands.count ? STR("OLDPWD") : STR("HOME"));
        operands = implied ? implied->items : (struct values){ 0 };
    }
    if (operands.count == 1 && !*operands.items->text)
        return YES;
    /* Of several operands, a shell may take the first, or refuse them, or replace one by the other. */
    if (operands.count != 1)
        return change_folder(call, NULL, false);
    const char *path = target_path(machine, operands.items);
    if (!operands.items->unknown)
        path = search_cdpath(machine, operands.items->text, path);
    return change_folder(call, path, options_have(&options, "-P"));
}

/* Without a folder, or with a number, these turn the stack, which is not followed. */
static enum truth lose_folders(struct invocation *call)
{
    call->machine->scope.folders = &unknown_folders;
    return change_folder(call, NULL, false);
}

static enum truth run_pushd(struct invocation *call)
{
    struct scope *scope = &call->machine->scope;
    struct folder_stack *top = ARENA_NEW(call->machine->arena, struct folder_stack);
    *top = (struct folder_stack){ scope->cwd, scope->folders };
    call->out->unknown = true;
    if (call->args.count != 1 || is_one_of(*call->args.items->text, "+-"))
        return lose_folders(call);
    enum truth truth = run_cd(call);
    if (truth != NO)
        scope->folders = truth == YES ? top : &unknown_folders;
    return truth;
}

static enum truth run_popd(struct invocation *call)
{
    struct scope *scope = &call->machine->scope;
    const struct folder_stack *top = scope->folders;
    call->out->unknown = true;
    if (call->args.count)
        return lose_folders(call);
    enum truth truth = top ? change_folder(call, top->folder, false) : NO;
    if (truth != NO)
        scope->folders = top->below;
    return truth;
}

static enum truth run_pwd(struct invocation *call)
{
    struct options options = options_of(call);
    const char *cwd = call->machine->scope.cwd;
    return invocation_print_line(call, options_have(&options, "-P") ? physical(call->machine, cwd) : cwd);
}

/* Prints what ls would, in no order. False for a form that prints more than names. */
static bool list_names(struct invocation *call, const struct options *options, struct values operands)
{
    struct machine *machine = call->machine;
    bool opens_folders = !options_have(options, "-d");
    VEC_EACH (option, &options->given)
        if (!among(option->flag, "-1 -A -d -r -t -S -v"))
            return false;
    VEC_EACH (operand, &operands) {
        const char *path = target_path(machine, operand);
        unsigned kinds = path ? disk_look(machine, path).kinds : 0;
        bool is_opened = opens_folders && (kinds & IS_FOLDER);
        if (!path || (is_opened && operands.count > 1))
            return false;
        LIST_EACH (name, is_opened ? disk_names(machine, path).items : NULL)
            if (*name != '.' || options_have(options, "-A"))
                invocation_print_line(call, name);
        if (is_opened ? kinds != IS_FOLDER : disk_look_at_link(machine, path).kinds != IS_NOTHING)
            invocation_print_line(call, operand->text);
    }
    call->out->is_loose = true;
    return true;
}

/* The real ls cannot be asked about a folder that the line has changed by then. */
static enum truth run_ls(struct invocation *call)
{
    struct machine *machine = call->machine;
    if (!call->out->wanted || !machine->disk.changes.count)
        return invocation_print_by_asking(call, false);
    struct options options = options_of(call);
    struct value here = value_of_text(".");
    struct values operands = pathnames_expand(machine, options.operands);
    operands = operands.count ? operands : (struct values){ &here, 1 };
    if (!target_any_is_stale(machine, operands))
        return invocation_print_by_asking(call, false);
    return list_names(call, &options, operands) ? MAYBE : invocation_print_unknown(call);
}

const struct program folder_programs[] = {
    { "cd", run_cd, .reads_only = true },     { "pushd", run_pushd, .reads_only = true },
    { "popd", run_popd, .reads_only = true }, { "pwd", run_pwd, .reads_only = true },
    { "ls", run_ls, .reads_only = true },     { 0 },
};
