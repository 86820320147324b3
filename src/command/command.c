#include "command/command.h"

const struct command *command_find(const struct command *const *table, const char *name)
{
    COMMAND_EACH (command, table)
        if (equal(command->name, name))
            return command;
    return NULL;
}

static size_t words_matched(const struct command *command, const char *const *words)
{
    size_t count = 0;
    for (struct str rest = str_of(command->name), word; str_next(&rest, ' ', &word); count++)
        if (!str_eq(word, str_of(words[count])))
            return 0;
    return count;
}

const struct command *command_match(const struct command *const *table, const char *const *words,
                                    size_t *used)
{
    const struct command *best = NULL;
    *used = 0;
    COMMAND_EACH (command, table) {
        size_t count = words_matched(command, words);
        if (count > *used) {
            best = command;
            *used = count;
        }
    }
    return best;
}

const struct param *command_param(const struct command *command, const char *name)
{
    PARAM_EACH (param, command)
        if (equal(param->name, name) || (param->flag && equal(param->flag, name)))
            return param;
    return NULL;
}

const char *command_tool_name(struct arena *arena, const struct command *command)
{
    if (command->tool_name)
        return command->tool_name;
    char *name = format(arena, "telos_%s", command->name);
    for (char *c = name; *c; c++)
        *c = (char)(is_alnum(*c) ? *c : '_');
    return name;
}

const char *param_flag(struct arena *arena, const struct param *param)
{
    return format(arena, "--%s",
                  str_replace(arena, str_of(param->flag ? param->flag : param->name), STR("_"), STR("-")));
}
