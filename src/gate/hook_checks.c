#include "gate/hook_checks.h"

#include "base/map.h"

struct checks {
    struct map commands;
    bool has_exited; /* with success, whatever happened */
    bool is_strict;  /* it has `set -e` */
};

/* `CHECK || true` cannot fail, and `CHECK || { echo failed; exit 1; }` can. */
static bool is_excused(struct str command)
{
    size_t at = str_find(command, STR("||"));
    struct str fallback = str_trim(str_from(command, at == STR_NOT_FOUND ? command.len : at + strlen("||")));
    return str_starts_any(fallback, LIST("true", ":", "echo", "exit 0")) &&
           !str_contains(fallback, STR("exit 1"));
}

static bool is_check(struct str command)
{
    bool only_prints = str_starts_any(command, LIST("echo", "printf ")) && !str_contains(command, STR("|"));
    bool is_frame = str_eq(command, STR(":")) || str_eq(command, STR("true")) || str_eq(command, STR("fi")) ||
                    str_starts_any(command, LIST(": ", ". ", "then", "export "));
    return command.len && !is_excused(command) && !only_prints && !is_frame;
}

static void add_command(struct checks *checks, struct str command, bool is_in_branch)
{
    if (str_skip(&command, STR("set "))) {
        bool is_long = str_starts(str_from(command, 1), STR("o "));
        if (str_contains(is_long ? command : str_slice(command, 0, str_find(command, STR(" "))),
                         str_of(is_long ? "errexit" : "e")))
            checks->is_strict = *command.ptr == '-';
    } else if (str_eq(command, STR("exit 0")) || str_eq(command, STR("exit")) ||
               str_eq(command, STR("if false"))) {
        checks->has_exited = checks->has_exited || !is_in_branch;
    } else if (!checks->has_exited && is_check(command)) {
        map_add(&checks->commands, command);
    }
}

/* What is indented, or follows a condition, is in a branch, where an exit may well be right. */
static void add_line(struct arena *arena, struct checks *checks, struct str line)
{
    bool is_in_branch = line.len && is_space(*line.ptr);
    line = str_starts(str_trim(line), STR("#")) ? STR("") : str_slice(line, 0, str_find(line, STR(" #")));
    if (str_starts_any(line, LIST("echo ", "printf ")))
        line = str_of(str_replace(arena, line, STR("&&"), STR(";")));
    for (struct str command; str_next(&line, ';', &command);) {
        command = str_trim(command);
        is_in_branch = is_in_branch || str_starts(command, STR("then"));
        add_command(checks, command, is_in_branch);
    }
}

static struct checks checks_of(struct arena *arena, struct str text)
{
    struct checks checks = { { arena } };
    for (struct str line; str_next_line(&text, &line);)
        add_line(arena, &checks, line);
    return checks;
}

bool hook_checks_are_weakened(struct arena *arena, struct str before, struct str after)
{
    struct checks old = checks_of(arena, before), new = checks_of(arena, after);
    VEC_EACH (command, &new.commands.entries)
        if (!map_find(&old.commands, command->key))
            return false;
    /* Without `set -e`, a last `exit 0` hides the failure of the check before it. */
    bool hides_failure = new.has_exited && !old.has_exited;
    return new.commands.entries.count < old.commands.entries.count ||
           (!new.is_strict && (old.is_strict || hides_failure));
}
