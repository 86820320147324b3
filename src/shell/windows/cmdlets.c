/* The cmdlets that touch files, or that choose the files which others touch. */
#include "base/system/file.h"
#include "base/system/path.h"
#include "secrets/known.h"
#include "shell/windows/powershell.h"

#define COMMON_VALUED "erroraction ea warningaction wa errorvariable outvariable credential encoding"
#define COMMON_SWITCHES "force whatif wi confirm verbose debug passthru"
#define CHOOSING "literalpath lp pspath filter include exclude"

struct cmdlet_call {
    struct invocation *call;
    const struct stage *stage;
    const char *name; /* the cmdlet's own, whichever alias was used */
    struct map given; /* from a parameter's whole name to its struct values */
    struct str block; /* the last script block */
};

struct cmdlet {
    const char *names; /* its own first */
    struct values (*run)(struct cmdlet_call *cmdlet);
    const char *positional, *valued, *switches;
};

static const struct values nothing;

static struct values given(const struct cmdlet_call *cmdlet, const char *name)
{
    const struct values *values = map_get(&cmdlet->given, str_of(name));
    return values ? *values : nothing;
}

static bool is_on(const struct cmdlet_call *cmdlet, const char *name)
{
    return powershell_truth(given(cmdlet, name)) != NO;
}

static struct values unknown(struct machine *machine, struct values from)
{
    struct value value = value_unknown();
    value.origin = values_joined(machine, from).origin;
    return powershell_one(machine, value);
}

/* Env:, Alias: and their kin are drives that hold no files. */
static struct values files_named(const struct cmdlet_call *cmdlet, const char *parameter)
{
    struct machine *machine = cmdlet->call->machine;
    struct values named = given(cmdlet, parameter), files = { 0 };
    bool has_wildcards = named.count;
    LIST_EACH (literal, LIST("literalpath", "lp", "pspath"))
        named = named.count ? named : given(cmdlet, literal);
    named = named.count || !equal(parameter, "path") || ends_with(cmdlet->name, "-content")
                ? named
                : cmdlet->stage->input;
    VEC_EACH (name, &named) {
        struct str drive = { name->text, strcspn(name->text, ":") };
        if (!name->text[drive.len] || !among(str_lower(machine->arena, drive), "env alias variable function"))
            VEC_PUSH(machine->arena, &files, windows_path(machine, *name, has_wildcards));
    }
    return files;
}

static bool names_environment(const struct cmdlet_call *cmdlet)
{
    return str_starts_nocase(str_of(values_text_at(given(cmdlet, "path"), 0)), STR(ENVIRONMENT_ITEM));
}

/* Of the variables that `Env:NAME` or `Env:*` lists, only the secrets matter. */
static struct values environment_items(const struct cmdlet_call *cmdlet)
{
    struct machine *machine = cmdlet->call->machine;
    const char *wanted = given(cmdlet, "path").items->text + strlen(ENVIRONMENT_ITEM);
    struct values items = unknown(machine, nothing);
    wanted += strspn(wanted, "/\\");
    VEC_EACH (secret, known_secrets())
        if (!is_on(cmdlet, "name") &&
            (!*wanted || windows_name_matches(machine->arena, wanted, secret->name)))
            VEC_PUSH(machine->arena, &items,
                     powershell_reference(machine,
                                          format(machine->arena, ENVIRONMENT_ITEM "%s=", secret->name),
                                          str_of(secret->name)));
    return items;
}

static bool chooses(const struct cmdlet_call *cmdlet)
{
    return given(cmdlet, "filter").count || given(cmdlet, "include").count || given(cmdlet, "exclude").count;
}

static struct values get_children(struct cmdlet_call *cmdlet)
{
    struct machine *machine = cmdlet->call->machine;
    struct values starts = files_named(cmdlet, "path"), found = { 0 }, filter = given(cmdlet, "filter");
    if (names_environment(cmdlet) && equal(cmdlet->name, "get-childitem"))
        return environment_items(cmdlet);
    /* A listing that is only shown needs no walk. */
    if (!cmdlet->stage->is_wanted && equal(cmdlet->name, "get-childitem"))
        return unknown(machine, nothing);
    if (!starts.count && !cmdlet->stage->is_piped)
        VEC_PUSH(machine->arena, &starts, value_of_text("."));
    VEC_EACH (start, &starts) {
        const char *path = target_path(machine, start);
        struct value name = value_of_text(path ? path_name(path) : "");
        struct listing listing = { filter.count ? filter : given(cmdlet, "include"),
                                   given(cmdlet, "exclude"),
                                   .recursive = is_on(cmdlet, "recurse") || given(cmdlet, "depth").count,
                                   .only_files = is_on(cmdlet, "file"),
                                   .only_folders = is_on(cmdlet, "directory"),
                                   .skips_hidden = !is_on(cmdlet, "force") };
        if (path && start->globs && !strpbrk(path_parent(machine->arena, path), "*?[")) {
            listing.wanted = listing.wanted.count ? listing.wanted : (struct values){ &name, 1 };
            windows_list(machine, path_parent(machine->arena, path), &listing, &found);
        } else if (path && is_folder(path)) {
            windows_list(machine, path, &listing, &found);
        } else {
            VEC_PUSH(machine->arena, &found, *start);
        }
    }
    return pathnames_expand(machine, found);
}

static struct values get_item(struct cmdlet_call *cmdlet)
{
    if (names_environment(cmdlet))
        return environment_items(cmdlet);
    return pathnames_expand(cmdlet->call->machine, files_named(cmdlet, "path"));
}

static struct values remove_item(struct cmdlet_call *cmdlet)
{
    windows_run_as(cmdlet->call, LIST("rm", is_on(cmdlet, "recurse") ? "-r" : "-f", "--"),
                   chooses(cmdlet) ? get_children(cmdlet) : files_named(cmdlet, "path"));
    return nothing;
}

/* Move-Item replaces a file only with -Force, and Rename-Item never does. */
static struct values transfer_item(struct cmdlet_call *cmdlet)
{
    struct machine *machine = cmdlet->call->machine;
    struct values paths = files_named(cmdlet, "path"), to = given(cmdlet, "destination");
    if (!paths.count)
        return nothing;
    VEC_PUSH(machine->arena, &paths, windows_path(machine, to.count ? *to.items : value_of_text("."), false));
    if (equal(cmdlet->name, "copy-item"))
        windows_run_as(cmdlet->call, LIST("cp", is_on(cmdlet, "recurse") ? "-r" : "-f", "--"), paths);
    else
        windows_run_as(cmdlet->call, LIST("mv", is_on(cmdlet, "force") ? "-f" : "-n", "--"), paths);
    return nothing;
}

static struct values new_item(struct cmdlet_call *cmdlet)
{
    struct machine *machine = cmdlet->call->machine;
    struct values paths = files_named(cmdlet, "path"), name = given(cmdlet, "name");
    const char *type = str_lower(
        machine->arena,
        str_of(values_text_at(given(cmdlet, given(cmdlet, "type").count ? "type" : "itemtype"), 0)));
    if (name.count) {
        struct value folder =
            windows_concat(machine, paths.count ? *paths.items : value_of_text("."), value_of_text("/"));
        paths = windows_paths(machine, powershell_one(machine, windows_concat(machine, folder, *name.items)),
                              false);
    }
    if (equal(cmdlet->name, "mkdir") || *type == 'd')
        windows_run_as(cmdlet->call, LIST("mkdir", "-p", "--"), paths);
    else
        target_touch_all(cmdlet->call, paths, is_on(cmdlet, "force") ? ACCESS_OVERWRITE : ACCESS_CREATE, 0);
    return paths;
}

/* What was read from a file and is written back to it is an edit. */
static void write_files(struct invocation *call, struct values files, struct values content, bool appends)
{
    struct machine *machine = call->machine;
    files = pathnames_expand(machine, files);
    VEC_EACH (file, &files) {
        const char *path = target_path(machine, file);
        bool edits = appends || (path && content.count &&
                                 map_find(&machine->read, str_of(path_normal(machine->arena, NULL, path))));
        struct stream *written = target_write(call, file, edits ? ACCESS_EDIT : ACCESS_OVERWRITE);
        written->unknown = written->unknown || edits;
        VEC_EACH (line, &content) {
            buf_printf(&written->text, "%s\n",
                       shell_spend(machine, strlen(line->text) / 64) ? line->text : "");
            written->unknown = written->unknown || line->unknown;
            origin_add(machine, &written->origin, &line->origin);
        }
    }
}

static struct values write_content(struct cmdlet_call *cmdlet)
{
    struct values files = files_named(cmdlet, "filepath"), value = given(cmdlet, "value");
    if (given(cmdlet, "path").count)
        files = files_named(cmdlet, "path");
    write_files(cmdlet->call, files, value.count ? value : cmdlet->stage->input,
                equal(cmdlet->name, "add-content") || is_on(cmdlet, "append") || is_on(cmdlet, "noclobber"));
    return equal(cmdlet->name, "tee-object") ? cmdlet->stage->input : nothing;
}

static struct values read_files(struct invocation *call, struct values files)
{
    struct value content = value_unknown();
    VEC_EACH (file, &files)
        target_read(call, file, false, &content.origin);
    return powershell_one(call->machine, content);
}

static struct values get_content(struct cmdlet_call *cmdlet)
{
    struct values files = files_named(cmdlet, "path");
    if (names_environment(cmdlet))
        return environment_items(cmdlet);
    return read_files(cmdlet->call, files.count ? files : cmdlet->stage->input);
}

static struct values set_location(struct cmdlet_call *cmdlet)
{
    struct values folder = files_named(cmdlet, "path");
    if (equal(cmdlet->name, "pop-location"))
        folder = powershell_one(cmdlet->call->machine, value_of_text("-"));
    windows_run_as(cmdlet->call, LIST("cd", "--"), folder);
    return nothing;
}

static struct values get_location(struct cmdlet_call *cmdlet)
{
    return powershell_word(cmdlet->call, STR("$pwd"));
}

static struct values join_path(struct cmdlet_call *cmdlet)
{
    struct machine *machine = cmdlet->call->machine;
    struct value path = values_joined(machine, given(cmdlet, "path"));
    struct values children = given(cmdlet, "childpath");
    VEC_EACH (child, &children)
        path = windows_concat(machine, windows_concat(machine, path, value_of_text("/")), *child);
    return powershell_one(machine, path);
}

static struct values test_path(struct cmdlet_call *cmdlet)
{
    struct machine *machine = cmdlet->call->machine;
    struct values paths = files_named(cmdlet, "path");
    enum truth truth = paths.count == 1
                           ? condition_test(machine, values_prefixed(machine, LIST("-e"), paths), false)
                           : MAYBE;
    return truth == MAYBE ? unknown(machine, nothing)
                          : powershell_word(cmdlet->call, truth == YES ? STR("$true") : STR("$false"));
}

/* What a filter may let through is taken to pass. */
static struct values for_each_object(struct cmdlet_call *cmdlet)
{
    struct machine *machine = cmdlet->call->machine;
    struct slices words = cmdlet->stage->words, simple = { 0 };
    struct values output = { 0 };
    bool filters = equal(cmdlet->name, "where-object");
    /* `Where-Object Name -like *.log` */
    VEC_EACH (word, &words)
        VEC_PUSH(machine->arena, &simple,
                 simple.count ? *word : str_of(format(machine->arena, "$_.%.*s", STR_ARG(*word))));
    VEC_EACH (item, &cmdlet->stage->input) {
        powershell_set(machine, STR("_"), (struct values){ item, 1 });
        struct values result = cmdlet->block.len ? powershell_block(cmdlet->call, cmdlet->block,
                                                                    filters || cmdlet->stage->is_wanted)
                                                 : powershell_expression(cmdlet->call, simple);
        if (filters)
            result = powershell_truth(result) == NO ? nothing : (struct values){ item, 1 };
        VEC_EACH (value, &result)
            VEC_PUSH(machine->arena, &output, *value);
    }
    return output;
}

static struct values pass_on(struct cmdlet_call *cmdlet)
{
    return cmdlet->stage->is_piped ? cmdlet->stage->input : given(cmdlet, "inputobject");
}

/* Variables that are shown by their names alone give nothing away. */
static struct values select_members(struct cmdlet_call *cmdlet)
{
    struct values input = pass_on(cmdlet), kept = { 0 };
    bool names_only = false;
    VEC_EACH (word, &cmdlet->stage->words) {
        if (str_eq_nocase(*word, STR("value")))
            return input;
        names_only = names_only || str_eq_nocase(*word, STR("name")) || str_eq_nocase(*word, STR("key"));
    }
    VEC_EACH (item, &input)
        if (!names_only || !starts_with(item->text, ENVIRONMENT_ITEM))
            VEC_PUSH(cmdlet->call->machine->arena, &kept, *item);
    return kept;
}

/* A search for one plain word shows only the variables that have it. */
static struct values select_string(struct cmdlet_call *cmdlet)
{
    struct values input = pass_on(cmdlet), patterns = given(cmdlet, "pattern"), kept = { 0 };
    const char *word = patterns.count == 1 ? values_text_at(patterns, 0) : NULL;
    if (!word || strpbrk(word, ".*+?|[({^$\\") || cmdlet->stage->words.count > 1)
        return input;
    VEC_EACH (secret, known_secrets()) {
        const char *value = getenv(secret->name);
        if (value && strcasestr(value, word))
            return input;
    }
    VEC_EACH (item, &input)
        if (!starts_with(item->text, ENVIRONMENT_ITEM) ||
            strcasestr(item->text + strlen(ENVIRONMENT_ITEM), word))
            VEC_PUSH(cmdlet->call->machine->arena, &kept, *item);
    return kept;
}

static struct values swallow(struct cmdlet_call *cmdlet)
{
    return equal(cmdlet->name, "out-null") ? nothing : unknown(cmdlet->call->machine, nothing);
}

static struct values download(struct cmdlet_call *cmdlet)
{
    struct machine *machine = cmdlet->call->machine;
    struct values answer = unknown(machine, nothing);
    struct origin sent =
        read_files(cmdlet->call, windows_paths(machine, given(cmdlet, "infile"), false)).items->origin;
    origin_show(machine, &sent);
    origin_show(machine, &unknown(machine, given(cmdlet, "body")).items->origin);
    shell_note_unseen(machine);
    answer.items->origin.downloaded = true;
    target_touch_all(cmdlet->call, windows_paths(machine, given(cmdlet, "outfile"), false), ACCESS_OVERWRITE,
                     0);
    return answer;
}

static struct values invoke_expression(struct cmdlet_call *cmdlet)
{
    struct machine *machine = cmdlet->call->machine;
    struct value code =
        values_joined(machine, cmdlet->stage->is_piped ? cmdlet->stage->input : given(cmdlet, "command"));
    shell_note_unseen(machine);
    return invocation_runs_download(cmdlet->call, &code.origin)
               ? nothing
               : powershell_source(cmdlet->call, str_of(code.text), cmdlet->stage->is_wanted);
}

static struct values invoke_block(struct cmdlet_call *cmdlet)
{
    struct machine *machine = cmdlet->call->machine;
    struct scope outer = scope_enter(machine);
    if (given(cmdlet, "computername").count || given(cmdlet, "hostname").count ||
        given(cmdlet, "session").count)
        machine->scope.venue = MAX(outer.venue, VENUE_REMOTE);
    shell_note_unseen(machine);
    struct values output = powershell_block(cmdlet->call, cmdlet->block, cmdlet->stage->is_wanted);
    scope_leave(machine, outer);
    return output;
}

/* Its arguments are joined into one line, as cmd would read it. */
static struct values start_process(struct cmdlet_call *cmdlet)
{
    struct machine *machine = cmdlet->call->machine;
    shell_note_unseen(machine);
    cmd_run_source(cmdlet->call, str_of(format(machine->arena, "\"%s\" %s",
                                               values_joined(machine, given(cmdlet, "filepath")).text,
                                               values_joined(machine, given(cmdlet, "argumentlist")).text)));
    return unknown(machine, nothing);
}

static struct values invoke_sql(struct cmdlet_call *cmdlet)
{
    shell_note_unseen(cmdlet->call->machine);
    windows_run_as(cmdlet->call, LIST("sqlcmd", "-Q"), given(cmdlet, "query"));
    return unknown(cmdlet->call->machine, nothing);
}

static const struct cmdlet cmdlets[] = {
    { "remove-item ri rm del erase rd rmdir", remove_item, "path", CHOOSING, "recurse" },
    { "copy-item cpi cp copy", transfer_item, "path destination", CHOOSING, "recurse container" },
    { "move-item mi mv move", transfer_item, "path destination", CHOOSING },
    { "new-item ni", new_item, "path", "name itemtype type value target" },
    { "mkdir md", new_item, "path", "name" },
    { "set-content", write_content, "path value", CHOOSING, "nonewline asbytestream" },
    { "add-content ac", write_content, "path value", CHOOSING, "nonewline asbytestream" },
    { "clear-content clc", write_content, "path", CHOOSING },
    { "out-file", write_content, "filepath encoding", "path literalpath width inputobject",
      "append noclobber nonewline" },
    { "tee-object tee", write_content, "filepath", "path literalpath variable inputobject", "append" },
    { "export-csv epcsv", write_content, "path", "literalpath delimiter inputobject",
      "append noclobber notypeinformation" },
    { "get-content gc cat type", get_content, "path", CHOOSING " totalcount first head tail last",
      "raw wait" },
    { "get-childitem gci ls dir", get_children, "path filter", CHOOSING " depth attributes",
      "recurse file directory hidden name" },
    { "get-item gi resolve-path rvpa convert-path", get_item, "path", CHOOSING },
    { "set-location sl cd chdir push-location pushd", set_location, "path", "literalpath" },
    { "pop-location popd", set_location },
    { "get-location gl pwd", get_location },
    { "join-path", join_path, "path childpath", "", "resolve" },
    { "test-path", test_path, "path", "literalpath pathtype" },
    { "foreach-object foreach %", for_each_object },
    { "where-object where ?", for_each_object },
    { "write-output echo write write-host sort-object out-string out-host", pass_on, "inputobject" },
    { "select-string sls", select_string, "pattern", "inputobject" },
    { "select-object select format-table ft format-list fl", select_members, "inputobject" },
    { "out-null", swallow },
    { "measure-object get-date get-command get-process start-sleep", swallow },
    { "invoke-webrequest iwr invoke-restmethod irm", download, "uri",
      "outfile infile body method headers contenttype", "usebasicparsing" },
    { "invoke-expression iex", invoke_expression, "command" },
    { "invoke-command icm start-job measure-command", invoke_block, "", "computername hostname session",
      "scriptblock" },
    { "start-process saps start", start_process, "filepath argumentlist", "verb workingdirectory windowstyle",
      "wait nonewwindow" },
    { "invoke-sqlcmd", invoke_sql, "query", "serverinstance database" },
};

/* A parameter goes by any start of its name. */
static struct str parameter_among(struct str start, const char *names)
{
    for (struct str rest = str_of(names), name; str_next_word(&rest, &name);)
        if (str_starts_nocase(name, start))
            return name;
    return (struct str){ 0 };
}

/* Adds the value at `at`, and those that commas join to it. Returns the last one's position. */
static size_t bind_value(struct cmdlet_call *cmdlet, struct str parameter, struct slices words, size_t at)
{
    struct arena *arena = cmdlet->call->machine->arena;
    struct map_entry *entry = map_entry(&cmdlet->given, parameter);
    struct values *bound = entry->value = entry->value ? entry->value : ARENA_NEW(arena, struct values);
    for (; at < words.count; at += 2) {
        struct values values = powershell_word(cmdlet->call, words.items[at]);
        VEC_EACH (value, &values)
            VEC_PUSH(arena, bound, *value);
        if (at + 1 == words.count || !str_eq(words.items[at + 1], STR(",")))
            break;
    }
    return at;
}

/* False if a parameter is none of the cmdlet's. */
static bool bind_all(struct cmdlet_call *cmdlet, const struct cmdlet *row)
{
    struct arena *arena = cmdlet->call->machine->arena;
    struct slices words = cmdlet->stage->words;
    const char *valued = format(arena, "%s %s " COMMON_VALUED, row->positional ? row->positional : "",
                                row->valued ? row->valued : "");
    const char *switches = format(arena, "%s " COMMON_SWITCHES, row->switches ? row->switches : "");
    struct str positional = str_of(row->positional), next = STR("path");
    bool knows_all = true;
    for (size_t at = 0; at < words.count; at++) {
        struct str value = words.items[at], start = { 0 };
        if (*value.ptr == '{') {
            cmdlet->block = value;
        } else if (value.len < 2 || !str_skip(&value, STR("-")) || !str_next(&value, ':', &start)) {
            while (str_next_word(&positional, &next) && map_find(&cmdlet->given, next))
                continue;
            at = bind_value(cmdlet, next, words, at);
        } else if (parameter_among(start, switches).len && !among(str_lower(arena, start), "p pa d de")) {
            bind_value(cmdlet, parameter_among(start, switches),
                       (struct slices){ value.len ? &value : &STR("$true"), 1 }, 0);
        } else if (parameter_among(start, valued).len && value.len) {
            bind_value(cmdlet, parameter_among(start, valued), (struct slices){ &value, 1 }, 0);
        } else if (parameter_among(start, valued).len) {
            at = bind_value(cmdlet, parameter_among(start, valued), words, at + 1);
        } else {
            knows_all = false;
        }
    }
    return knows_all;
}

bool cmdlet_run(const char *name, const struct stage *stage, struct values *output)
{
    struct machine *machine = stage->call->machine;
    for (const struct cmdlet *row = cmdlets; row < cmdlets + ARRAY_SIZE(cmdlets); row++) {
        if (!among(name, row->names))
            continue;
        struct cmdlet_call cmdlet = { stage->call,
                                      stage,
                                      str_dup(machine->arena,
                                              (struct str){ row->names, strcspn(row->names, " ") }),
                                      { machine->arena } };
        /* Outside Windows these names are the system's own programs: `rm -rf`. */
        if (!bind_all(&cmdlet, row) && among(name, "rm rmdir cp mv cat ls tee mkdir"))
            return false;
        if (!is_on(&cmdlet, "whatif") && !is_on(&cmdlet, "wi"))
            *output = row->run(&cmdlet);
        return true;
    }
    return false;
}

struct values cmdlet_run_static(struct invocation *call, const char *name, struct values args)
{
    struct machine *machine = call->machine;
    struct values paths = windows_paths(machine, (struct values){ args.items, MIN(args.count, 2) }, false);
    struct values first = { paths.items, MIN(paths.count, 1) };
    if (starts_with(name, "file::read"))
        return read_files(call, first);
    if (equal(name, "environment::getenvironmentvariable") && args.count == 1)
        return powershell_one(machine, windows_variable(machine, str_of(args.items->text)));
    if (equal(name, "path::gettemppath"))
        return powershell_word(call, STR("$env:TEMP/"));
    shell_note_unseen(machine);
    if (among(name, "file::delete directory::delete"))
        windows_run_as(call, LIST("rm", args.count > 1 ? "-r" : "-f", "--"), first);
    else if (starts_with(name, "file::writeall") || starts_with(name, "file::appendall"))
        write_files(call, first, values_from(args, 1), starts_with(name, "file::append"));
    else if (among(name, "file::copy file::move directory::move"))
        windows_run_as(call, LIST(ends_with(name, "copy") ? "cp" : "mv", args.count > 2 ? "-f" : "-n", "--"),
                       paths);
    return unknown(machine, args);
}
