/* Follows PowerShell's statements and pipelines. */
#include "shell/windows/powershell.h"

#include "base/text/encoding.h"
#include "base/text/utf16.h"
#include "shell/scripts/scripts.h"

static void append(struct machine *machine, struct values *to, struct values more)
{
    VEC_EACH (value, &more)
        if (shell_spend(machine, to->count % 8 == 7))
            VEC_PUSH(machine->arena, to, *value);
}

/* The name under which a function's body is kept among the variables. */
static struct str function_key(struct arena *arena, struct str name)
{
    return str_of(format(arena, "function:%s", str_lower(arena, name)));
}

static struct values run_file(struct invocation *call, struct value file)
{
    struct machine *machine = call->machine;
    struct values output = { 0 };
    struct str text;
    file = windows_path(machine, file, false);
    shell_note_unseen(machine);
    if (script_read(machine, target_path(machine, &file), &text)) {
        struct script_visit visit = script_enter_file(call, target_path(machine, &file), text);
        output = powershell_source(call, text, false);
        script_leave(machine, visit);
    }
    VEC_PUSH(machine->arena, &output, value_unknown());
    return output;
}

static struct values run_native(struct value program, const struct stage *stage)
{
    struct machine *machine = stage->call->machine;
    struct values argv = powershell_one(machine, windows_path(machine, program, false)), lines = { 0 };
    struct stream *in = stream_new(machine), *out = stream_new(machine);
    bool is_windows_tool =
        among(shell_program_name(machine->arena, argv.items->text), "cmd robocopy xcopy pwsh powershell");
    VEC_EACH (word, &stage->words) {
        struct values values = powershell_word(stage->call, *word);
        VEC_EACH (value, &values) {
            bool is_path = !is_windows_tool && !strchr(value->text, ' ') && !starts_with(value->text, "//");
            if (!equal(value->text, ","))
                VEC_PUSH(machine->arena, &argv, is_path ? windows_path(machine, *value, true) : *value);
        }
    }
    VEC_EACH (item, &stage->input) {
        buf_printf(&in->text, "%s\n", item->text);
        in->unknown = in->unknown || item->unknown;
        origin_add(machine, &in->origin, &item->origin);
    }
    out->wanted = stage->is_wanted;
    shell_run_program(machine, argv, in, out);
    for (struct str rest = buf_str(&out->text), line; !out->unknown && str_next_line(&rest, &line);)
        VEC_PUSH(machine->arena, &lines, value_of_text(str_dup(machine->arena, line)));
    if (out->unknown)
        VEC_PUSH(machine->arena, &lines, value_unknown());
    LIST_EACH (secret, out->secrets.items)
        VEC_PUSH(machine->arena, &lines,
                 powershell_reference(machine, "", (struct str){ secret, strcspn(secret, "=") }));
    if (lines.count)
        lines.items->origin = out->origin;
    return lines;
}

static struct values run_command(struct stage stage)
{
    struct invocation *call = stage.call;
    struct machine *machine = call->machine;
    bool is_called = stage.words.count > 1 &&
                     (str_eq(*stage.words.items, STR("&")) || str_eq(*stage.words.items, STR(".")));
    struct str first = stage.words.items[is_called];
    if (!is_called && (is_one_of(*first.ptr, "$('\"@[!-") || is_digit(*first.ptr)))
        return powershell_expression(call, stage.words);
    stage.words = slices_from(stage.words, 1 + is_called);
    if (*first.ptr == '{')
        return powershell_block(call, first, stage.is_wanted);
    struct value program = values_joined(machine, powershell_word(call, first));
    const char *name = str_lower(machine->arena, str_of(program.text));
    const struct variable *function =
        map_get(&machine->variables, function_key(machine->arena, str_of(name)));
    struct values output = { 0 };
    if (function && function->items.count)
        return powershell_block(call, str_of(function->items.items->text), stage.is_wanted);
    if (ends_with(name, ".ps1"))
        return run_file(call, program);
    return cmdlet_run(name, &stage, &output) ? output : run_native(program, &stage);
}

static void redirect(struct invocation *call, struct str sign, struct str word, struct values *output)
{
    struct values targets = windows_paths(call->machine, powershell_word(call, word), false);
    bool takes_output = is_one_of(*sign.ptr, ">1*");
    if (targets.count) {
        struct stream *file =
            target_write(call, targets.items, str_ends(sign, STR(">>")) ? ACCESS_EDIT : ACCESS_OVERWRITE);
        file->unknown = true;
    }
    if (takes_output)
        *output = (struct values){ 0 };
}

static bool is_redirect(struct str word)
{
    return word.len <= strlen("2>&1") &&
           (str_starts(word, STR(">")) ||
            (is_one_of(*word.ptr, "123456*") && str_starts(str_from(word, 1), STR(">"))));
}

static struct values run_pipeline(struct invocation *call, struct slices words, bool is_wanted)
{
    struct values output = { 0 };
    for (size_t start = 0, end; start < words.count; start = end + 1) {
        size_t length = 0;
        for (end = start; end < words.count && !str_eq(words.items[end], STR("|"));)
            end++;
        while (start + length < end && !is_redirect(words.items[start + length]))
            length++;
        if (length)
            output = run_command((struct stage){
                call, { words.items + start, length }, output, start > 0, is_wanted || end < words.count });
        for (size_t at = start + length; at + 1 < end; at++)
            if (is_redirect(words.items[at]) && str_ends(words.items[at], STR(">")))
                redirect(call, words.items[at], words.items[at + 1], &output);
    }
    return output;
}

static struct values run_doubtful(struct invocation *call, struct str block, bool is_wanted)
{
    struct doubt doubt = doubt_begin(call->machine, stream_new(call->machine));
    struct values output = powershell_block(call, block, is_wanted);
    doubt_end(call->machine, doubt);
    return output;
}

/* Conditions and blocks, as in if, try and while. A block runs unless its condition rules it out. */
static struct values run_clauses(struct invocation *call, struct slices words, bool is_wanted)
{
    struct values output = { 0 };
    bool is_if = str_eq_nocase(*words.items, STR("if")), is_doubtful = false;
    enum truth truth = YES;
    VEC_EACH (word, &words) {
        if (*word->ptr == '(') {
            truth = powershell_truth(powershell_block(call, *word, true));
            truth = is_if ? truth : MAYBE;
        } else if (*word->ptr == '{') {
            is_doubtful = is_doubtful || truth == MAYBE;
            if (truth != NO)
                append(call->machine, &output,
                       (is_doubtful ? run_doubtful : powershell_block)(call, *word, is_wanted));
            if (truth == YES && is_if)
                break;
            truth = is_if ? YES : MAYBE;
        }
    }
    return output;
}

/* foreach ($item in PIPELINE) { ... } */
static struct values run_foreach(struct invocation *call, struct str head, struct str body, bool is_wanted)
{
    struct machine *machine = call->machine;
    struct str inside = str_slice(head, 1, head.len - 1);
    struct slices words = powershell_next_statement(machine->arena, &inside);
    struct values items = run_pipeline(call, slices_from(words, 2), true), output = { 0 };
    VEC_EACH (item, &items) {
        powershell_set(machine, str_from(*words.items, 1), (struct values){ item, 1 });
        append(machine, &output, powershell_block(call, body, is_wanted));
    }
    return output;
}

static struct values run_statement(struct invocation *call, struct slices words, bool is_wanted)
{
    struct machine *machine = call->machine;
    const char *keyword = str_lower(machine->arena, str_slice(*words.items, 0, 16));
    struct values output = { 0 };
    bool adds = words.count > 2 && str_eq(words.items[1], STR("+="));
    if (*keyword == '$' && words.count > 2 && (adds || str_eq(words.items[1], STR("=")))) {
        output = adds ? values_prefixed(machine, NULL, powershell_word(call, *words.items)) : output;
        struct slices right = slices_from(words, 2);
        append(machine, &output,
               (str_eq_nocase(*right.items, STR("if")) ? run_clauses : run_pipeline)(call, right, true));
        powershell_set(machine, str_from(*words.items, 1), output);
        return (struct values){ 0 };
    }
    if (among(keyword, "function filter") && words.count > 2) {
        struct str name = str_slice(words.items[1], 0, str_find(words.items[1], STR("(")));
        variable_set_value(machine, function_key(machine->arena, name),
                           value_of_text(str_dup(machine->arena, *VEC_LAST(&words))), false);
    } else if (equal(keyword, "foreach") && words.count == 3) {
        output = run_foreach(call, words.items[1], words.items[2], is_wanted);
    } else if (among(keyword, "if try while do for switch begin process end")) {
        output = run_clauses(call, words, is_wanted);
    } else if (!among(keyword, "param exit break continue throw")) {
        output = run_pipeline(call, slices_from(words, equal(keyword, "return")), is_wanted);
    }
    return output;
}

struct values powershell_source(struct invocation *call, struct str source, bool is_wanted)
{
    struct machine *machine = call->machine;
    struct values output = { 0 };
    if (!shell_spend(machine, machine->depth < SYNTAX_MAX_DEPTH ? 1 + source.len / 64 : SHELL_MAX_STEPS))
        return powershell_one(machine, value_unknown());
    machine->depth++;
    while (source.len && shell_spend(machine, 1)) {
        struct slices words = powershell_next_statement(machine->arena, &source);
        if (words.count && machine->script)
            script_seek(machine->script, words.items->ptr);
        if (words.count)
            append(machine, &output, run_statement(call, words, is_wanted));
    }
    machine->depth--;
    return output;
}

struct values powershell_block(struct invocation *call, struct str word, bool is_wanted)
{
    return powershell_source(call, str_slice(word, 1, word.len - 1), is_wanted);
}

static struct str decoded(struct arena *arena, const char *text)
{
    struct str bytes;
    struct buf source = { arena };
    if (base64_decode(arena, str_of(text), BASE64, &bytes))
        utf16_convert(&source, bytes, UTF16_LITTLE);
    return buf_str(&source);
}

static struct values run_arguments(struct invocation *call)
{
    struct machine *machine = call->machine;
    struct values args = call->args;
    for (; args.count && *args.items->text == '-' && args.items->text[1]; args = values_from(args, 1)) {
        const char *flag = str_lower(machine->arena, str_of(args.items->text));
        if (starts_with("-command", flag) || starts_with("-file", flag)) {
            args = values_from(args, 1);
            break;
        }
        if (starts_with("-encodedcommand", flag) || equal(flag, "-ec"))
            return powershell_source(call, decoded(machine->arena, values_text_at(args, 1)), false);
        if (among(flag, "-wd -workingdirectory") && args.count > 1)
            scope_move(machine, (struct value[]){ windows_path(machine, args.items[1], false) });
        if (among(flag, "-wd -workingdirectory -ep -ex -executionpolicy -w -windowstyle -o -outputformat "
                        "-inputformat"))
            args = values_from(args, 1);
    }
    if (args.count && ends_with(args.items->text, ".ps1") && !strchr(args.items->text, ' '))
        return run_file(call, *args.items);
    struct value code = values_joined(machine, args);
    bool reads_input = !args.count || equal(code.text, "-");
    if (invocation_runs_download(call, reads_input ? &call->in->origin : &code.origin))
        return (struct values){ 0 };
    if (reads_input)
        shell_note_unseen(machine);
    return powershell_source(call, reads_input ? invocation_input(call) : str_of(code.text), false);
}

enum truth powershell_run(struct invocation *call)
{
    struct machine *machine = call->machine;
    struct scope outer = scope_enter(machine);
    struct values output = run_arguments(call);
    invocation_print_secrets(call, output);
    scope_leave(machine, outer);
    VEC_EACH (item, &output)
        origin_add(machine, &call->out->origin, &item->origin);
    call->out->unknown = true;
    return MAYBE;
}
