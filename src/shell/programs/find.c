/* find and fd. Which files an action reaches is learnt from the program itself, with the action removed. */
#include "base/system/file.h"
#include "base/system/path.h"
#include "secrets/paths.h"
#include "shell/invocation/invocation.h"

/* How many words the primary at `at` has, itself included. */
static size_t primary_length(struct values args, size_t at)
{
    const char *word = args.items[at].text;
    size_t end = at + 1;
    if (among(word, "-exec -execdir -ok -okdir")) {
        while (end < args.count && !equal(args.items[end].text, ";") &&
               !(equal(args.items[end].text, "+") && equal(args.items[end - 1].text, "{}")))
            end++;
        end++;
    } else if (equal(word, "-fprintf")) {
        end += 2;
    } else if (among(word, "-name -iname -path -ipath -wholename -iwholename -regex -iregex -lname -printf "
                           "-fprint -fprint0 -fls")) {
        end++;
    }
    return MIN(end, args.count) - at;
}

static bool is_action(const char *word)
{
    return among(word, "-delete -exec -execdir -ok -okdir -fprint -fprint0 -fprintf -fls");
}

/* The folders that the search starts from. */
static struct values starts_of(struct machine *machine, struct values args)
{
    struct values starts = { 0 };
    while (among(values_text_at(args, 0), "-E -X -d -s -x -P -H -L"))
        args = values_from(args, 1);
    for (size_t i = 0; i < args.count && !is_one_of(*args.items[i].text, "-(!"); i++)
        VEC_PUSH(machine->arena, &starts, args.items[i]);
    if (!starts.count)
        VEC_PUSH(machine->arena, &starts, value_of_text("."));
    return starts;
}

/* Of the tests, only those of names are looked at, so any other is taken to pass. */
static bool may_pass_tests(struct machine *machine, struct values args, const char *name)
{
    bool has_name_test = false, fits = false;
    int open_alternatives = 1;
    for (size_t at = 0; at < args.count; at += primary_length(args, at)) {
        const char *word = args.items[at].text, *pattern = values_text_at(args, at + 1);
        bool is_negated = at && among(args.items[at - 1].text, "! -not");
        if (is_negated && equal(word, "("))
            return true;
        if (equal(word, "-empty") && !is_negated)
            return false;
        open_alternatives += among(word, "-o -or ,");
        if (is_negated || !pattern || !among(word, "-name -iname -prune"))
            continue;
        open_alternatives--;
        has_name_test = true;
        fits = fits || pattern_fits(str_lower(machine->arena, str_of(pattern)),
                                    str_lower(machine->arena, str_of(name)));
    }
    return !has_name_test || open_alternatives > 0 || fits;
}

static void add_new_files(struct machine *machine, struct values args, struct value file,
                          bool is_in_new_folder, struct map *found)
{
    const char *path = target_path(machine, &file);
    if (!path || !shell_spend(machine, 1))
        return;
    enum novelty novelty = is_in_new_folder ? DISK_NEW : disk_novelty(machine, path);
    if (novelty < DISK_CHANGED_BELOW)
        return;
    unsigned kinds = disk_look_at_link(machine, path).kinds;
    if (novelty == DISK_NEW && kinds != IS_NOTHING && may_pass_tests(machine, args, path_name(file.text)))
        map_add(found, str_of(file.text));
    bool is_new_folder = is_in_new_folder || ((kinds & IS_FOLDER) && !file_exists(path));
    LIST_EACH (name, kinds & IS_FOLDER ? disk_names(machine, path).items : NULL)
        add_new_files(machine, args, value_of_text(path_join(machine->arena, file.text, name)), is_new_folder,
                      found);
}

/* find was asked before the line's changes. This drops what is gone by then, and adds what may have come. */
static struct values files_by_then(struct machine *machine, struct values args, struct str output,
                                   char separator)
{
    struct values files = { 0 }, starts = starts_of(machine, args);
    struct map found = { machine->arena };
    bool is_stale = target_any_is_stale(machine, starts);
    VEC_EACH (start, &starts)
        add_new_files(machine, args, *start, false, &found);
    bool has_new_files = found.entries.count;
    for (struct str name; str_next(&output, separator, &name);)
        map_add(&found, name);
    for (size_t i = 0; i < found.entries.count; i++) {
        struct value file = value_of_text(str_dup(machine->arena, found.entries.items[i].key));
        const char *path = is_stale ? target_path(machine, &file) : NULL;
        unsigned kinds = path ? disk_look_at_link(machine, path).kinds : IS_FILE;
        file.may_vanish = has_new_files || (kinds & IS_NOTHING);
        if (kinds != IS_NOTHING)
            VEC_PUSH(machine->arena, &files, file);
    }
    return files;
}

/* The files that reach the action at `chosen`. Other actions are taken to succeed. */
static struct values reached(struct invocation *call, struct values args, size_t chosen)
{
    struct machine *machine = call->machine;
    struct strings argv = { 0 };
    bool known = machine->asking;
    strings_add(machine->arena, &argv, "find");
    for (size_t at = 0, len; at < args.count; at += len) {
        const char *word = args.items[at].text;
        len = primary_length(args, at);
        if (equal(word, "-delete"))
            strings_add(machine->arena, &argv, "-depth");
        if (is_action(word) || among(word, "-print -print0 -printf -ls")) {
            strings_add(machine->arena, &argv, at == chosen ? "-print0" : "-true");
            continue;
        }
        for (size_t i = at; i < at + len; i++) {
            known = known && !args.items[i].unknown;
            strings_add(machine->arena, &argv, args.items[i].text);
        }
    }
    struct str output;
    machine->skipped_output = true;
    if (!known || !shell_ask(call, argv.items, (struct str){ 0 }, &output))
        return values_unknown(machine);
    return files_by_then(machine, args, output, '\0');
}

static void note_secret_sought(struct invocation *call)
{
    VEC_EACH (arg, &call->args) {
        const char *name = str_replace(call->machine->arena, str_of(arg->text), STR("*"),
                                       starts_with(arg->text, "*") ? STR("x") : STR(""));
        if (is_secret_path(name) || is_secret_folder(name))
            call->machine->secret_sought = is_secret_path(name) ? name : ".ssh/id_rsa";
    }
}

/* With no test, the starting points go whole, which needs no walk to know. */
static bool deletes_everything(struct invocation *call)
{
    struct values args = call->args;
    while (among(values_text_at(args, 0), "-E -X -d -s -x -P")) /* BSD has these before the starting points */
        args = values_from(args, 1);
    struct values starts = args;
    for (starts.count = 0; starts.count < args.count && *starts.items[starts.count].text != '-';)
        starts.count++;
    const char *rest = values_joined(call->machine, values_from(args, starts.count)).text;
    if (!starts.count || list_index(LIST("-delete", "-mindepth 1 -delete", "-type f -delete"), rest) < 0)
        return false;
    target_touch_all(call, starts, ACCESS_DELETE, TOUCH_RECURSIVE | TOUCH_STRICT);
    return true;
}

static void run_in_own_folders(struct invocation *call, struct values words, struct values files)
{
    struct machine *machine = call->machine;
    VEC_EACH (file, &files) {
        struct scope outer = scope_enter(machine);
        struct value folder = *file, name = *file;
        if (!file->unknown) {
            folder.text = path_parent(machine->arena, file->text);
            name.text = path_join(machine->arena, ".", path_name(file->text));
        }
        scope_move(machine, &folder);
        shell_run_for_each(call, words, "{}", (struct values){ &name, 1 });
        scope_leave(machine, outer);
    }
}

static void run_exec(struct invocation *call, const char *action, struct values words, struct values files)
{
    struct machine *machine = call->machine;
    const char *end = values_text_at(words, words.count - 1);
    words.count -= among(end, "; +");
    if (ends_with(action, "dir")) {
        run_in_own_folders(call, words, files);
    } else if (!equal(end, "+") || !words.count) {
        shell_run_for_each(call, words, "{}", files);
    } else if (files.count) {
        words.count--;
        words = values_prefixed(machine, NULL, words);
        VEC_EACH (file, &files)
            VEC_PUSH(machine->arena, &words, *file);
        shell_run_program(machine, words, stream_new(machine), call->out);
    }
}

static void run_action(struct invocation *call, struct values args, size_t at)
{
    const char *action = args.items[at].text;
    struct values words = values_from(args, at + 1);
    words.count = primary_length(args, at) - 1;
    if (equal(action, "-delete")) {
        target_touch_all(call, reached(call, args, at), ACCESS_DELETE, TOUCH_STRICT);
    } else if (starts_with(action, "-f") && words.count) {
        target_touch(call, words.items, ACCESS_OVERWRITE, 0);
    } else if (words.count) {
        run_exec(call, action, words, reached(call, args, at));
    }
}

/* What it prints may go on to `xargs rm`, so that is brought up to date too. */
static enum truth print_found(struct invocation *call, struct values args)
{
    struct machine *machine = call->machine;
    struct stream *out = call->out;
    size_t start = out->text.len;
    enum truth truth = invocation_print_by_asking(call, false);
    if (out->unknown || !target_any_is_stale(machine, starts_of(machine, args)))
        return truth;
    char separator = '\n';
    VEC_EACH (arg, &args) {
        if (equal(arg->text, "-print0"))
            separator = '\0';
        out->unknown = out->unknown || among(arg->text, "-printf -ls");
    }
    struct values files = files_by_then(machine, args, str_from(buf_str(&out->text), start), separator);
    out->text.len = start;
    VEC_EACH (file, &files) {
        buf_puts(&out->text, file->text);
        buf_putc(&out->text, separator);
        out->is_loose = out->is_loose || file->may_vanish;
    }
    return truth;
}

static enum truth run_find(struct invocation *call)
{
    bool acts = false;
    note_secret_sought(call);
    if (deletes_everything(call))
        return MAYBE;
    struct values args = call->machine->asking ? pathnames_expand(call->machine, call->args) : call->args;
    for (size_t at = 0; at < args.count; at += primary_length(args, at))
        if (is_action(args.items[at].text)) {
            run_action(call, args, at);
            acts = true;
        }
    call->out->unknown = call->out->unknown || acts;
    return acts ? MAYBE : print_found(call, args);
}

static enum truth run_fd(struct invocation *call)
{
    struct machine *machine = call->machine;
    struct invocation search = *call;
    note_secret_sought(call);
    for (search.args.count = 0; search.args.count < call->args.count; search.args.count++) {
        const char *word = call->args.items[search.args.count].text;
        if (starts_with(word, "--exec") || (word[0] == '-' && word[1] != '-' && strpbrk(word, "xX")))
            break;
    }
    if (search.args.count == call->args.count)
        return invocation_print_by_asking(call, false);
    search.out = stream_new(machine);
    search.out->wanted = true;
    invocation_print_by_asking(&search, false);
    struct value xargs = value_of_text("parallel");
    struct values argv = { 0 };
    VEC_PUSH(machine->arena, &argv, xargs);
    for (size_t i = search.args.count + 1; i < call->args.count; i++)
        VEC_PUSH(machine->arena, &argv, call->args.items[i]);
    return shell_run_program(machine, argv, search.out, call->out);
}

const struct program find_programs[] = {
    { "find", run_find, .reads_only = true },
    { "fd fdfind", run_fd, .reads_only = true },
    { 0 },
};
