#include "front/completion.h"

#include <unistd.h>

#include "base/system/file.h"
#include "front/flags.h"

/* Each passes the words up to the cursor, and falls back on file names. */
static const char bash_script[] =
    "_telos() {\n"
    "    local IFS=$'\\n'\n"
    "    COMPREPLY=($(telos completion bash -- \"${COMP_WORDS[@]:1:COMP_CWORD}\" 2>/dev/null))\n"
    "}\n"
    "complete -o default -F _telos telos\n";

static const char zsh_script[] =
    "#compdef telos\n"
    "_telos() {\n"
    "    local -a found\n"
    "    found=(${(f)\"$(telos completion zsh -- \"${(@)words[2,CURRENT]}\" 2>/dev/null)\"})\n"
    "    if (( $#found )); then compadd -a found; else _files; fi\n"
    "}\n"
    "if [[ $funcstack[1] == _telos ]]; then _telos; else compdef _telos telos; fi\n";

static const char fish_script[] =
    "function __telos_complete\n"
    "    set -l before (commandline -opc)\n"
    "    set -l current (commandline -ct)\n"
    "    set -l found (telos completion fish -- $before[2..-1] \"$current\" 2>/dev/null)\n"
    "    if set -q found[1]; printf '%s\\n' $found; else; __fish_complete_path \"$current\"; end\n"
    "end\n"
    "complete -c telos -f -a '(__telos_complete)'\n";

/* The next word of each command whose name begins with the words typed. */
static void add_command_words(const struct call *call, const struct strings *typed, struct strings *found)
{
    const char *prefix =
        typed->count ? format(call->arena, "%s ", list_join(call->arena, typed->items, " ")) : "";
    COMMAND_EACH (command, call->table) {
        struct str rest = str_of(command->name), word;
        if (str_skip(&rest, str_of(prefix)) && str_next_word(&rest, &word))
            strings_add(call->arena, found, str_dup(call->arena, word));
    }
}

static void add_argument_words(const struct call *call, const struct command *command, const char *previous,
                               const char *current, struct strings *found)
{
    struct strings flags = { 0 }, operands = { 0 };
    const struct command *const rows[] = { command, &common_flags };
    for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
        PARAM_EACH (param, rows[i]) {
            const char *flag = param_flag(call->arena, param);
            if (param->type != PARAM_BOOL && equal(flag, previous)) {
                strings_add_list(call->arena, found, param->choices);
                return;
            }
            if (param->positional)
                strings_add_list(call->arena, &operands, param->choices);
            else
                strings_add(call->arena, &flags, flag);
        }
    }
    strings_add_list(call->arena, found, starts_with(current, "-") ? flags.items : operands.items);
}

static struct str candidates(const struct call *call, struct strings typed)
{
    const char *current = typed.items[--typed.count];
    typed.items[typed.count] = NULL;
    struct strings found = { 0 };
    size_t used = 0;
    const struct command *command = command_match(call->table, typed.items, &used);
    add_command_words(call, &typed, &found);
    if (command)
        add_argument_words(call, command, typed.items[typed.count - 1], current, &found);
    strings_sort_unique(&found);
    struct buf lines = { call->arena };
    LIST_EACH (word, found.items)
        if (starts_with(word, current))
            buf_printf(&lines, "%s\n", word);
    return buf_str(&lines);
}

bool completion_run(struct call *call, struct err *err)
{
    const char *shell = arg_text(call, "shell");
    const char *script = equal(shell, "bash") ? bash_script : equal(shell, "zsh") ? zsh_script : fish_script;
    struct strings words = arg_list(call, "words");
    return fd_write_all(STDOUT_FILENO, words.count ? candidates(call, words) : str_of(script)) ||
           fail_errno(err, "cannot write the result");
}
