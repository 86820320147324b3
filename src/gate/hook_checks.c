#include "gate/hook_checks.h"

#include "base/map.h"

struct checks {
    struct map commands;
    size_t exits;   /* that are taken whatever happened */
    bool is_strict; /* it has `set -e` */
};

static bool is_check(struct str command)
{
    bool is_excused = false;
    LIST_EACH (excuse, LIST("|| true", "|| :", "|| echo ", "|| exit 0"))
        is_excused =
            is_excused || (str_contains(command, str_of(excuse)) && !str_contains(command, STR("exit 1")));
    bool only_prints = str_starts_any(command, LIST("echo", "printf ")) && !str_contains(command, STR("|"));
    bool is_frame = str_eq(command, STR(":")) || str_eq(command, STR("true")) || str_eq(command, STR("fi")) ||
                    str_starts_any(command, LIST("#", ": ", "set ", ". ", "then"));
    return command.len && !is_excused && !only_prints && !is_frame;
}

/* An indented line is in a branch, where an exit may well be right. */
static void add_line(struct checks *checks, struct str line)
{
    bool is_indented = line.len && is_space(*line.ptr);
    for (struct str command; !str_starts(str_trim(line), STR("#")) && str_next(&line, ';', &command);) {
        command = str_trim(command);
        is_indented = is_indented || str_starts(command, STR("then"));
        bool exits = str_eq(command, STR("exit 0")) || str_eq(command, STR("exit"));
        checks->is_strict = checks->is_strict || str_starts(command, STR("set -e"));
        if ((exits && !is_indented) || str_eq(command, STR("if false")))
            checks->exits++;
        else if (!checks->exits && is_check(command))
            map_add(&checks->commands, command);
    }
}

static struct checks checks_of(struct arena *arena, struct str text)
{
    struct checks checks = { { arena } };
    for (struct str line; str_next_line(&text, &line);)
        add_line(&checks, line);
    return checks;
}

bool hook_checks_are_weakened(struct arena *arena, struct str before, struct str after)
{
    struct checks old = checks_of(arena, before), new = checks_of(arena, after);
    VEC_EACH (command, &new.commands.entries)
        if (!map_find(&old.commands, command->key))
            return false;
    return new.commands.entries.count < old.commands.entries.count || new.exits > old.exits ||
           (old.is_strict && !new.is_strict);
}
