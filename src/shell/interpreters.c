/* Interpreters: finds the code that one would run, on its command line, its input or in a fresh file. */
#include "shell/code.h"

static enum language language_of(const char *name)
{
    if (among(name, "python pypy"))
        return PYTHON;
    if (equal(name, "ruby"))
        return RUBY;
    if (equal(name, "perl"))
        return PERL;
    return equal(name, "php") ? PHP : JAVASCRIPT;
}

/* `python -m twine upload` and `php artisan migrate` are the commands `twine` and `artisan`. */
static enum truth run_as_program(struct invocation *call, struct values argv)
{
    struct stream *content = written_content(call->machine, local_path(call->machine, argv.items));
    if (runs_download(call, &argv.items->origin))
        return MAYBE;
    if (!content)
        return run_program(call->machine, argv, call->in, call->out);
    code_effects(call, buf_str(&content->text), language_of(call->name));
    return print_unknown(call);
}

static const char *const flags_for_code[] = {
    [PYTHON] = "-c", [JAVASCRIPT] = "-e -p --eval --print", [RUBY] = "-e -E", [PERL] = "-e -E", [PHP] = "-r",
};

static enum truth run_interpreter(struct invocation *call)
{
    struct options options = options_parse(call->machine, call->args, call->program->valued, OPTIONS_FIRST);
    enum language language = language_of(call->name);
    const char *code_flags = flags_for_code[language];
    const struct value *code = option_value(&options, code_flags);
    if (code && equal(code->text, "e") && options.operands.count)
        code = options.operands.items; /* node -pe */
    if (language == PERL || language == RUBY) {
        if (has_option(&options, "-i"))
            shell_touch_all(call, options.operands, ACCESS_EDIT, 0);
        else if (has_option(&options, "-n -p"))
            VEC_EACH (file, &options.operands)
                read_path(call, file, false, &call->out->origin);
    }
    const struct value *script = options.operands.count ? options.operands.items : NULL;
    if (code && !runs_download(call, &code->origin)) {
        const char *prefix = language == JAVASCRIPT && has_option(&options, "-p --print") ? "print;" : "";
        code_effects(call, str_of(format(call->machine->arena, "%s%s", prefix, code->text)), language);
    } else if (script && !equal(script->text, "-")) {
        return run_as_program(call, options.operands);
    } else if (!call->in->file && !runs_download(call, &call->in->origin)) {
        code_effects(call, input_text(call), language);
    }
    return print_unknown(call);
}

const struct program interpreter_programs[] = {
    { "python pypy", run_interpreter, "-c -W -X" },
    { "node nodejs tsx ts-node", run_interpreter, "-e -p -r --eval --print --require --import" },
    { "ruby", run_interpreter, "-e -r -I" },
    { "perl", run_interpreter, "-e -E -M -I" },
    { "php", run_interpreter, "-r -d" },
    { 0 },
};
