/* cmd.exe: its command lines and batch files, and its own commands for files. */
#include "base/system/file.h"
#include "base/system/path.h"
#include "shell/scripts/scripts.h"
#include "shell/windows/windows.h"

#define MAX_CMD_DEPTH 32

static void run_words(struct invocation *call, struct values words);

/* %NAME%, and %~dp0 for a batch file's folder. A loop's %f is left for the loop. */
static struct str expand_percents(struct machine *machine, struct str line)
{
    struct buf out = { machine->arena };
    while (line.len && shell_spend(machine, out.len % 64 == 63)) {
        struct str rest = str_from(line, 1), name = str_slice(rest, 0, syntax_name_length(rest));
        if (machine->script && str_skip(&line, STR("%~dp0"))) {
            buf_printf(&out, "%s/", path_parent(machine->arena, machine->script->path));
        } else if (*line.ptr == '%' && name.len && str_starts(str_from(rest, name.len), STR("%"))) {
            const char *text = windows_variable(machine, name).text;
            buf_puts(&out, shell_spend(machine, strlen(text) / 64) ? text : UNKNOWN_TEXT);
            line = str_from(rest, name.len + 1);
        } else {
            buf_putc(&out, *line.ptr);
            line = str_from(line, str_starts(line, STR("%%")) ? 2 : 1);
        }
    }
    return buf_str(&out);
}

static struct value word_of(const char *text)
{
    return (struct value){ text, "", .unknown = strstr(text, "${") != NULL };
}

/* Takes the next word off the line. Each of & | ( ) > is a word, as is >>. */
static bool next_word(struct arena *arena, struct str *line, struct value *word)
{
    struct buf text = { arena };
    size_t at = 0;
    *line = str_trim(*line);
    if (line->len && is_one_of(*line->ptr, "&|()>")) {
        at = str_starts(*line, STR(">>")) ? 2 : 1;
        buf_add(&text, str_slice(*line, 0, at));
    }
    for (bool is_sign = at, is_quoted = false; !is_sign && at < line->len; at++) {
        char c = line->ptr[at];
        if (!is_quoted && (is_space(c) || is_one_of(c, "&|()>")))
            break;
        if (c == '"')
            is_quoted = !is_quoted;
        else if (c == '^' && !is_quoted && at + 1 < line->len)
            buf_putc(&text, line->ptr[++at]);
        else
            buf_putc(&text, c);
    }
    *line = str_from(*line, at);
    *word = word_of(buf_cstr(&text));
    return at;
}

/* `del FOLDER` deletes the files in it, and `del /s NAME` those of that name at any depth. */
static void run_del(struct invocation *call, struct values paths, bool descends)
{
    struct machine *machine = call->machine;
    struct values files = { 0 };
    VEC_EACH (value, &paths) {
        const char *path = target_path(machine, value);
        struct value name = value_of_text(path ? path_name(path) : "");
        struct listing listing = { .recursive = descends, .only_files = true };
        if (path && is_folder(path)) {
            windows_list(machine, path, &listing, &files);
        } else if (path && (descends || value->globs)) {
            listing.wanted = (struct values){ &name, 1 };
            windows_list(machine, path_parent(machine->arena, path), &listing, &files);
        } else {
            VEC_PUSH(machine->arena, &files, *value);
        }
    }
    windows_run_as(call, LIST("rm", "--"), files);
}

/* if [not] exist PATH COMMAND. After any other condition, the command may run. */
static void run_if(struct invocation *call, struct values words)
{
    struct machine *machine = call->machine;
    words = values_from(words, str_eq_nocase(str_of(values_text_at(words, 0)), STR("/i")));
    bool negated = str_eq_nocase(str_of(values_text_at(words, 0)), STR("not"));
    words = values_from(words, negated);
    const char *test = str_lower(machine->arena, str_of(values_text_at(words, 0)));
    size_t length = among(test, "exist defined errorlevel") ? 2 : 3;
    if (strstr(test, "=="))
        length = 1;
    enum truth truth = MAYBE;
    if (equal(test, "exist") && words.count > 1) {
        struct value path = windows_path(machine, words.items[1], true);
        truth =
            condition_test(machine, values_prefixed(machine, LIST("-e"), (struct values){ &path, 1 }), false);
    }
    size_t first_change = machine->disk.changes.count;
    if (truth != truth_of(negated))
        run_words(call, values_from(words, length));
    if (truth == MAYBE)
        disk_revise(machine, first_change, CHANGE_SURE, CHANGE_MAYBE);
}

/* for [/d] [/r [FOLDER]] %f in (SET) do COMMAND */
static void run_for(struct invocation *call, struct values words, const char *switches)
{
    struct machine *machine = call->machine;
    struct values items = { 0 };
    size_t open = 0, close;
    while (open < words.count && !equal(words.items[open].text, "("))
        open++;
    for (close = open; close < words.count && !equal(words.items[close].text, ")");)
        close++;
    if (open < 2 || close == words.count)
        return;
    struct values set = { words.items + open + 1, close - open - 1 }, body = values_from(words, close + 2);
    struct value start = windows_path(machine, open > 3 ? words.items[open - 3] : value_of_text("."), false);
    struct listing listing = { set, .recursive = true, .only_folders = among("/d", switches),
                               .only_files = !among("/d", switches) };
    if (among("/f", switches) || among("/l", switches) || !target_path(machine, &start))
        VEC_PUSH(machine->arena, &items, value_unknown());
    else if (among("/r", switches))
        windows_list(machine, target_path(machine, &start), &listing, &items);
    else
        items = pathnames_expand(machine, windows_paths(machine, set, true));
    struct str marker = str_of(words.items[open - 2].text);
    VEC_EACH (item, &items) {
        struct values filled = { 0 };
        VEC_EACH (word, &body)
            VEC_PUSH(machine->arena, &filled,
                     word_of(str_replace(machine->arena, str_of(word->text), marker, str_of(item->text))));
        run_words(call, filled);
    }
}

static void run_batch_file(struct invocation *call, struct value file)
{
    const char *path = target_path(call->machine, &file);
    struct str text;
    if (!script_read(call->machine, path, &text))
        return;
    struct script_visit visit = script_enter_file(call, path, text);
    cmd_run_source(call, text);
    script_leave(call->machine, visit);
}

static void run_command(struct invocation *call, const char *name, struct values args)
{
    struct machine *machine = call->machine;
    struct values operands = args;
    const char *switches = windows_take_switches(machine, &operands);
    struct values paths = windows_paths(machine, operands, true);
    if (among(name, "rd rmdir")) {
        windows_run_as(call, among("/s", switches) ? LIST("rm", "-r", "--") : LIST("rmdir"), paths);
    } else if (among(name, "del erase")) {
        run_del(call, paths, among("/s", switches));
    } else if (among(name, "copy move")) {
        if (paths.count == 1)
            VEC_PUSH(machine->arena, &paths, value_of_text("."));
        windows_run_as(call, LIST(equal(name, "copy") ? "cp" : "mv", "--"), paths);
    } else if (among(name, "cd chdir pushd")) {
        windows_run_as(call, LIST("cd", "--"), paths);
    } else if (among(name, "md mkdir type")) {
        windows_run_as(call, equal(name, "type") ? LIST("cat", "--") : LIST("mkdir", "-p", "--"), paths);
    } else if (equal(name, "set") && !args.count) {
        shell_run_program(machine, values_prefixed(machine, LIST("printenv"), args), call->in, call->out);
    } else if (equal(name, "set")) {
        struct str value = str_of(values_joined(machine, operands).text), variable;
        if (str_next(&value, '=', &variable))
            variable_set_value(machine, variable,
                               *switches ? value_unknown() : word_of(str_dup(machine->arena, value)), true);
    } else if (equal(name, "find")) {
        shell_run_program(machine, values_prefixed(machine, LIST("findstr"), args), call->in, call->out);
    } else if (equal(name, "if")) {
        run_if(call, args);
    } else if (equal(name, "for")) {
        run_for(call, args, switches);
    } else if (among(name, "call else (")) {
        run_words(call, args);
    } else if (among(name, "echo echo. dir ren rename popd )")) {
        if (equal(name, "echo"))
            invocation_print_secrets(call, args);
        call->out->unknown = true;
    } else {
        shell_run_program(machine, values_prefixed(machine, LIST(name), args), call->in, call->out);
    }
}

static void run_words(struct invocation *call, struct values words)
{
    struct machine *machine = call->machine;
    struct str first = str_of(values_text_at(words, 0));
    str_skip(&first, STR("@"));
    if (!first.len ||
        !shell_spend(machine, machine->depth < MAX_CMD_DEPTH ? 1 + words.count / 8 : SHELL_MAX_STEPS))
        return;
    /* A switch needs no space before it: `rd/s/q`. */
    size_t slash = syntax_name_length(first);
    bool is_joined = slash && slash + 1 < first.len && first.ptr[slash] == '/' && slash <= strlen("rmdir") &&
                     !str_contains(first, STR("."));
    struct values args =
        values_prefixed(machine, is_joined ? LIST(first.ptr + slash) : NULL, values_from(words, 1));
    const char *name = str_lower(machine->arena, is_joined ? str_slice(first, 0, slash) : first);
    machine->depth++;
    if (among(path_extension(name), ".bat .cmd"))
        run_batch_file(call, windows_path(machine, word_of(first.ptr), false));
    else
        run_command(call, name, args);
    machine->depth--;
}

/* Whether the line goes on in the next word: a loop's set is in brackets too. */
static bool is_within_set(struct values words)
{
    VEC_EACH (word, &words)
        if (equal(word->text, ")"))
            return false;
    return words.count && str_eq_nocase(str_of(words.items->text), STR("for"));
}

static void run_line(struct invocation *call, struct str line)
{
    struct machine *machine = call->machine;
    struct invocation inner = *call;
    struct values words = { 0 };
    for (struct value word; shell_spend(machine, 1) && next_word(machine->arena, &line, &word);) {
        if (*word.text == '>') {
            bool appends = word.text[1];
            words.count -= words.count && among(VEC_LAST(&words)->text, "1 2");
            if (str_skip(&line, STR("&")))
                next_word(machine->arena, &line, &word);
            else if (next_word(machine->arena, &line, &word) && !str_eq_nocase(str_of(word.text), STR("nul")))
                inner.out = target_write(call, (struct value[]){ windows_path(machine, word, false) },
                                         appends ? ACCESS_EDIT : ACCESS_OVERWRITE);
            inner.out->unknown = true;
        } else if (among(word.text, "& |") || (equal(word.text, ")") && !is_within_set(words))) {
            struct stream *pipe =
                equal(word.text, "|") && inner.out == call->out ? stream_new(machine) : NULL;
            inner.out = pipe ? pipe : inner.out;
            run_words(&inner, words);
            words = (struct values){ 0 };
            inner = *call;
            if (pipe) {
                pipe->unknown = true;
                origin_add(machine, &call->out->origin, &pipe->origin);
                inner.in = pipe;
            }
        } else {
            VEC_PUSH(machine->arena, &words, word);
        }
    }
    run_words(&inner, words);
}

void cmd_run_source(struct invocation *call, struct str source)
{
    struct machine *machine = call->machine;
    for (struct str line; str_next_line(&source, &line);) {
        line = str_trim(line);
        str_skip(&line, STR("@"));
        if (machine->script)
            script_seek(machine->script, line.ptr);
        if (!str_starts(line, STR(":")) && !str_starts_nocase(line, STR("rem ")))
            run_line(call, expand_percents(machine, line));
    }
}

/* Its arguments reach it as one line, in which those with spaces are quoted. */
enum truth cmd_run(struct invocation *call)
{
    struct machine *machine = call->machine;
    struct values args = call->args;
    struct buf line = { machine->arena };
    while (args.count && !among(str_lower(machine->arena, str_of(args.items->text)), "/c /k //c //k"))
        args = values_from(args, 1);
    args = values_from(args, 1);
    VEC_EACH (arg, &args)
        buf_printf(&line,
                   args.count > 1 && strchr(arg->text, ' ') && !strchr(arg->text, '"') ? "\"%s\" " : "%s ",
                   arg->text);
    struct scope outer = scope_enter(machine);
    cmd_run_source(call, args.count ? buf_str(&line) : invocation_input(call));
    scope_leave(machine, outer);
    return invocation_print_unknown(call);
}
