/* The builtins of zsh that change how later words are read, or that move files. */
#include "shell/invocation/invocation.h"

/* An option's name may have any case, underscores, and "no" before it. */
static void set_option(struct machine *machine, const char *spelling, bool is_on)
{
    struct scope *scope = &machine->scope;
    const char *name =
        str_replace(machine->arena, str_of(str_lower(machine->arena, str_of(spelling))), STR("_"), STR(""));
    if (starts_with(name, "no")) {
        name += strlen("no");
        is_on = !is_on;
    }
    if (among(name, "globdots dotglob"))
        scope->words.globs_dot_files = is_on;
    else if (among(name, "nullglob cshnullglob"))
        scope->words.drops_empty_globs = is_on;
    else if (equal(name, "extendedglob"))
        scope->words.globs_extended = is_on;
    else if (equal(name, "shwordsplit"))
        scope->words.splits_values = is_on;
    else if (equal(name, "globsubst"))
        scope->words.globs_values = is_on;
    else if (equal(name, "errexit"))
        scope->exits_on_error = is_on;
    else if (strstr(name, "glob") || strstr(name, "array") ||
             among(name, "rcexpandparam braceccl markdirs cdablevars"))
        scope->words.is_unknown = true;
}

/* In Bash there is no such command, so a line with it is read both ways. */
static enum truth run_setopt(struct invocation *call)
{
    if (call->machine->scope.dialect != DIALECT_ZSH)
        return MAYBE;
    call->machine->differs_from_bash = true;
    VEC_EACH (name, &call->args)
        set_option(call->machine, name->text, equal(call->name, "setopt"));
    return YES;
}

static enum truth run_emulate(struct invocation *call)
{
    struct scope *scope = &call->machine->scope;
    struct options options = options_of(call);
    const struct value *code = options_value(&options, "-c");
    bool is_like_sh = among(values_text_at(options.operands, 0), "sh ksh bash");
    if (code)
        return shell_run_child(call, is_like_sh ? DIALECT_BASH : DIALECT_ZSH, str_of(code->text),
                               scope->arguments, false);
    if (options.operands.count)
        scope->words.splits_values = scope->words.globs_values = is_like_sh;
    VEC_EACH (option, &options.given)
        if (equal(option->flag, "-o"))
            set_option(call->machine, option->value.text, true);
    return YES;
}

static enum truth run_noglob(struct invocation *call)
{
    struct values words = values_prefixed(call->machine, NULL, call->args);
    VEC_EACH (word, &words)
        word->globs = word->globs && call->machine->scope.dialect != DIALECT_ZSH;
    return shell_run_program(call->machine, words, call->in, call->out);
}

static enum truth run_print(struct invocation *call)
{
    struct options options = options_parse(call->machine, call->args, call->program->valued, OPTIONS_FIRST);
    if (options_have(&options, "-v"))
        variable_set_value(call->machine, str_of(options_value(&options, "-v")->text), value_unknown(),
                           false);
    if (options_have(&options, "-f -v -u -C -N -P -D -m"))
        return invocation_print_unknown(call);
    const char *const *words = options_have(&options, "-l") ? LIST("printf", "%s\\n") : LIST("echo");
    return shell_run_program(call->machine, values_prefixed(call->machine, words, options.operands), call->in,
                             call->out);
}

/* zf_rm is rm, built in. */
static enum truth run_file_builtin(struct invocation *call)
{
    struct values argv = values_prefixed(call->machine, LIST(call->name + strlen("zf_")), call->args);
    return shell_run_program(call->machine, argv, call->in, call->out);
}

/* zmv refuses to replace a file, unless it is forced to. */
static enum truth run_zmv(struct invocation *call)
{
    struct options options = options_of(call);
    if (options_have(&options, "-f") && !options_have(&options, "-n") && options.operands.count > 1)
        shell_report(call, "shell.unknown-target", "zmv -f %s", values_text_at(options.operands, 1));
    return invocation_print_unknown(call);
}

const struct program zsh_programs[] = {
    { "setopt unsetopt", run_setopt, .reads_only = true },
    { "emulate", run_emulate, "-c -o", .reads_only = true },
    { "noglob", run_noglob, .reads_only = true },
    { "print", run_print, "-f -v -u -C", .reads_only = true },
    { "zf_rm zf_mv zf_ln zf_mkdir zf_rmdir zf_chmod zf_chown", run_file_builtin },
    { "zmv zcp zln", run_zmv, "-o -p -P" },
    { 0 },
};
