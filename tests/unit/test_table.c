/* What must hold for every row of the command table. */
#include "base/map.h"
#include "dispatch/arguments.h"
#include "front/flags.h"
#include "front/mcp/tools.h"
#include "front/table.h"

#include "unit.h"

#define EXPECT(condition, command)                               \
    do {                                                         \
        if (!(condition))                                        \
            fail_msg("%s: not %s", (command)->name, #condition); \
    } while (0)

static bool is_snake_case(const char *name)
{
    return *name && !name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_")];
}

TEST(rows_are_complete)
{
    COMMAND_EACH (command, command_table) {
        EXPECT(command_find(command_table, command->name) == command, command);
        EXPECT(command->effect != EFFECT_UNSET && command->job != JOB_UNSET, command);
        EXPECT(ends_with(command->summary, ".") && command->example, command);
        EXPECT(command->schema || command->owns_stdio, command);
        EXPECT(command->run || command->worker, command);
        EXPECT(!command->toolset || (!command->owner_only && !command->owns_stdio), command);
        PARAM_EACH (param, command) {
            EXPECT(is_snake_case(param->name) && param->help, command);
            EXPECT(command_param(command, param->name) == param, command);
            EXPECT(!(command->toolset && param->required && param->cli_only), command);
        }
    }
}

/* The words after "telos", as a shell would split them, up to a pipe or a redirection. */
static const char *const *example_words(struct arena *arena, const char *example)
{
    struct strings words = { 0 };
    const char *at = strstr(example, "telos ");
    while (at && *at && !is_one_of(*at, "|<>;&)")) {
        struct buf word = { arena };
        for (char quote = 0; *at && (quote || *at != ' '); at++) {
            if (quote ? *at == quote : is_one_of(*at, "'\""))
                quote = (char)(quote ? 0 : *at);
            else
                buf_putc(&word, *at);
        }
        strings_add(arena, &words, buf_cstr(&word));
        at += strspn(at, " ");
    }
    return words.count ? words.items + 1 : NULL;
}

TEST(examples_parse)
{
    COMMAND_EACH (command, command_table) {
        const char *const *words = example_words(arena, command->example);
        size_t used = 0;
        EXPECT(words && command_match(command_table, words, &used) == command, command);
        struct call call = { arena, command_table, command };
        struct json *common = NULL;
        struct err err;
        if (!flags_parse(&call, words + used, &common, &err) || !arguments_check(&call, &err))
            fail_msg("%s: %s", command->example, err.message);
    }
}

TEST(tool_names_suit_every_host)
{
    struct map seen = { arena };
    COMMAND_EACH (command, command_table) {
        if (!command_is_tool(command))
            continue;
        const char *name = command_tool_name(arena, command);
        EXPECT(starts_with(name, "telos_") && is_snake_case(name), command);
        EXPECT(strlen("mcp__telos__") + strlen(name) < 60, command);
        EXPECT(map_add(&seen, str_of(name)), command);
    }
}

TEST(the_default_list_is_small)
{
    struct mcp_request request = { .arena = arena,
                                   .server = &(struct mcp_server){ command_table },
                                   .revision = MCP_2026_07_28 };
    struct json *response = mcp_tools_list(&request);
    assert_in_range(json_count(json_path(response, "result.tools")), 1, 20);
    assert_in_range(json_line(arena, response).len, 1, 12000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_are_complete),
        cmocka_unit_test(examples_parse),
        cmocka_unit_test(tool_names_suit_every_host),
        cmocka_unit_test(the_default_list_is_small),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
