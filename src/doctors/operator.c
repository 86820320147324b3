/* operator-doctor: the commands and flags that documents show. Nothing that a document says is run. */
#include "base/file.h"
#include "base/map.h"
#include "base/markdown.h"
#include "base/path.h"
#include "base/process.h"
#include "base/regex.h"
#include "base/text.h"
#include "base/utf8.h"
#include "doctors/files.h"

#define HELP_TIMEOUT_MS 10000
#define OPERATOR_OR_WORD "[|;&()]+|(?:'[^']*'|\"[^\"]*\"|[^\\s|;&()\\[\\]])++"
#define SHELL_LANGUAGES "sh bash zsh shell console shell-session"

static const struct doctor_rule no_command = { "unknown_command", SEVERITY_ERROR,
                                               "Show a command that exists." },
                                no_flag = { "unknown_flag", SEVERITY_ERROR,
                                            "Show a flag that the command's --help lists." },
                                no_help = { "help_unread", SEVERITY_UNKNOWN,
                                            "Build or install the program first." };

struct inspection {
    struct report report;
    struct arena *arena;
    const char *root, *folder; /* of the project, and of the document */
    struct place place;
    struct strings programs;
    struct map helps;
    struct regex *span, *word;
    bool moved; /* a `cd` in this block leaves relative paths unknown */
};

static bool is_plain_word(const char *word)
{
    return word && is_lower(*word) && !word[strspn(word, "abcdefghijklmnopqrstuvwxyz0123456789-_:")];
}

static bool mentions(struct str text, struct str word)
{
    for (size_t at; (at = str_find(text, word)) != STR_NOT_FOUND; text = str_from(text, at + 1)) {
        char before = (char)(at ? text.ptr[at - 1] : ' '),
             after = (char)(at + word.len < text.len ? text.ptr[at + word.len] : ' ');
        if (!is_alnum(before) && before != '-' && !is_alnum(after) && after != '-')
            return true;
    }
    return false;
}

/* What `ARGV --help` prints, or NULL. */
static const char *help_of(struct inspection *inspection, const struct strings *argv)
{
    struct str key = str_of(list_join(inspection->arena, argv->items, " "));
    if (map_find(&inspection->helps, key))
        return map_get(&inspection->helps, key);
    struct strings asking = { 0 };
    strings_add_list(inspection->arena, &asking, argv->items);
    strings_add(inspection->arena, &asking, "--help");
    struct process process = { asking.items, .env = LIST("NO_COLOR=1", "PAGER=cat"),
                               .timeout_ms = HELP_TIMEOUT_MS, .max_output_bytes = MIB, .merge_stderr = true };
    struct process_result result;
    bool answered =
        process_run(inspection->arena, &process, &result, NULL) && !result.timed_out && result.out.len;
    if (!answered)
        report_add(&inspection->report, &no_help, inspection->place, "'%s --help' gives nothing", key.ptr);
    return map_entry(&inspection->helps, key)->value =
               answered ? str_dup(inspection->arena, result.out) : NULL;
}

static bool help_matches(struct arena *arena, const char *help, const char *pattern)
{
    return regex_find(regex_literal(arena, pattern), str_of(help), 0);
}

static bool lists_commands(struct arena *arena, const char *help, const struct strings *argv)
{
    if (argv->count > 1 &&
        help_matches(arena, help, format(arena, "(?m)^ +(?:[a-z-]+ )*%s [a-z-]+  ", *VEC_LAST(argv))))
        return true;
    return help_matches(arena, help,
                        "(?im)^usage:.*(?:(?-i:COMMAND\\b)(?!\\.)|[<[](?:sub)?command[]>]|\\}\\s+\\.\\.\\.)|^"
                        "\\S*(?: \\S+)? ?commands:?$");
}

/* Only a subcommand that the help above lists is asked for its own. */
static void check_program(struct inspection *inspection, const char *program, const char *const *words)
{
    struct arena *arena = inspection->arena;
    struct strings argv = { 0 };
    struct buf helps = { arena };
    strings_add(arena, &argv, program);
    for (const char *help; (help = help_of(inspection, &argv)); strings_add(arena, &argv, *words++)) {
        buf_puts(&helps, help);
        if (!is_plain_word(*words) || strlen(*words) > 64)
            break;
        /* A command may also start the names of others, which only the help above it lists. */
        if (argv.count > 1 &&
            help_matches(arena, buf_cstr(&helps),
                         format(arena, "(?m)^ +(?:[a-z-]+ )*%s %s(?: |$)", *VEC_LAST(&argv), *words)))
            continue;
        if (!lists_commands(arena, help, &argv))
            break;
        if (!mentions(str_of(help), str_of(*words))) {
            report_add(&inspection->report, &no_command, inspection->place, "'%s' has no command '%s'",
                       list_join(arena, argv.items, " "), *words);
            return;
        }
    }
    for (; helps.len && *words && !equal(*words, "--"); words++) {
        struct str flag = { *words, strcspn(*words, "=") };
        if (starts_with(*words, "--") && is_alpha((*words)[2]) && !equal(*words, "--help") &&
            !mentions(buf_str(&helps), flag))
            report_add(&inspection->report, &no_flag, inspection->place, "'%s' has no %.*s",
                       list_join(arena, argv.items, " "), STR_ARG(flag));
    }
}

/* The nearest file of this name, from the document's folder up to the project's. */
static const char *find_near(const struct inspection *inspection, const char *name)
{
    const char *folder = path_find_upward(inspection->arena, inspection->folder, LIST(name));
    return folder && path_within(folder, inspection->root) ? path_join(inspection->arena, folder, name)
                                                           : NULL;
}

static void check_task(struct inspection *inspection, const char *const *words)
{
    struct arena *arena = inspection->arena;
    const char *path = NULL;
    struct json *package = NULL;
    struct str text;
    if (among(words[0], "npm pnpm yarn") && equal(words[1], "run") && is_plain_word(words[2]) &&
        (path = find_near(inspection, "package.json")) && json_read_file(arena, path, MIB, &package, NULL) &&
        !json_get(json_get(package, "scripts"), words[2]))
        report_add(&inspection->report, &no_command, inspection->place, "package.json has no script '%s'",
                   words[2]);
    if (equal(words[0], "make") && is_plain_word(words[1]) && (path = find_near(inspection, "Makefile")) &&
        file_read(arena, path, DOCTOR_MAX_TEXT_BYTES, &text, NULL) && !mentions(text, str_of(words[1])) &&
        !help_matches(arena, text.ptr, "(?m)^(?:-?include|%:|\\.DEFAULT:)"))
        report_add(&inspection->report, &no_command, inspection->place, "the Makefile has no target '%s'",
                   words[1]);
}

/* What a build makes is not in the tree, so only a script's extension or its folder's name shows a fault. */
static void check_script(struct inspection *inspection, const char *path)
{
    bool is_script = starts_with(path, "scripts/") || starts_with(path, "./scripts/") ||
                     (strchr(path, '/') && among(path_extension(path), ".sh .py"));
    if (is_script && !strpbrk(path, "$*<{~:") && *path != '/' && !find_near(inspection, path))
        report_add(&inspection->report, &no_command, inspection->place, "%s does not exist", path);
}

static void check_command(struct inspection *inspection, const char *const *words, bool in_block)
{
    while (words && *words && (among(*words, "$ sudo") || (strchr(*words, '=') && is_upper(**words))))
        words++;
    if (!words || !*words)
        return;
    LIST_EACH (program, inspection->programs.items)
        if (equal(path_name(*words), path_name(program)) && words[1])
            check_program(inspection, program, words + 1);
    inspection->moved |= in_block && equal(*words, "cd");
    if (inspection->moved)
        return;
    check_task(inspection, words);
    if (in_block)
        check_script(inspection, among(*words, "sh bash python python3") && words[1] ? words[1] : *words);
}

static void check_line(struct inspection *inspection, struct str line, bool in_block)
{
    struct strings words = { 0 };
    for (size_t at = 0; regex_find(inspection->word, line, at);) {
        struct str word = regex_group(inspection->word, 0);
        at = (size_t)(word.ptr - line.ptr) + word.len;
        if (*word.ptr == '#')
            break;
        if (is_one_of(*word.ptr, "|;&()")) {
            check_command(inspection, words.items, in_block);
            words = (struct strings){ 0 };
        } else {
            strings_add(inspection->arena, &words, str_dup(inspection->arena, word));
        }
    }
    check_command(inspection, words.items, in_block);
}

static void check_document(struct inspection *inspection, struct str text)
{
    struct markdown markdown = { inspection->arena, utf8_skip_bom(text) };
    struct buf command = { inspection->arena };
    bool in_shell = false, was_fenced = false, has_prompts = false;
    for (struct markdown_line line; markdown_next(&markdown, &line); was_fenced = markdown.fence.len) {
        struct str code = str_trim(line.raw);
        inspection->place.line = command.len ? inspection->place.line : markdown.number;
        if (was_fenced != (markdown.fence.len > 0)) {
            const char *language = str_lower(inspection->arena, str_trim(str_from(code, markdown.fence.len)));
            in_shell = !was_fenced && (!*language || among(language, SHELL_LANGUAGES));
            inspection->moved = has_prompts = false;
            command.len = 0;
        } else if (in_shell && (command.len || !has_prompts || str_starts(code, STR("$ ")))) {
            has_prompts |= str_starts(code, STR("$ "));
            buf_add(&command, code);
            if (str_ends(code, STR("\\"))) {
                command.ptr[command.len - 1] = ' ';
                continue;
            }
            check_line(inspection, buf_str(&command), true);
            command.len = 0;
        }
        for (size_t at = 0; regex_find(inspection->span, line.text, at);) {
            struct str span = regex_group(inspection->span, 0);
            at = (size_t)(span.ptr - line.text.ptr) + span.len;
            check_line(inspection, regex_group(inspection->span, 2), false);
        }
    }
}

bool operator_run(struct call *call, struct err *err)
{
    struct arena *arena = call->arena;
    struct inspection inspection = { .report = report_start(call),
                                     .arena = arena,
                                     .root = doctor_root(call),
                                     .programs = arg_list(call, "program"),
                                     .helps = { arena },
                                     .span = regex_literal(arena, "(`+)(.+?)\\1"),
                                     .word = regex_literal(arena, OPERATOR_OR_WORD) };
    struct strings paths = { 0 };
    if (!doctor_documents(call, &paths, err))
        return false;
    LIST_EACH (path, paths.items) {
        struct str text;
        if (starts_with(path_name(path), "CHANGE"))
            continue;
        if (!file_read(arena, path, DOCTOR_MAX_TEXT_BYTES, &text, err))
            return false;
        inspection.place.file = report_path(&inspection.report, path);
        inspection.folder = path_parent(arena, path);
        check_document(&inspection, text);
        inspection.report.checked++;
    }
    if (!inspection.programs.count)
        json_push_cstr(json_set_array(call->result, "cannot_tell"),
                       "the subcommands and flags of a program, unless --program names it");
    return report_finish(&inspection.report, "document");
}
