#include "base/path.h"
#include "front/cli.h"
#include "front/mcp/protocol.h"
#include "front/table.h"

int main(int argc, char **argv)
{
    AUTO(arena_release) struct arena arena = { 0 };
    const char *const *words = (const char *const *)argv + (argc > 0);
    if (argc > 0 && equal(path_name(argv[0]), "telos-mcp") && !equal(words[0], "--version")) {
        struct strings expanded = { 0 };
        strings_add_list(&arena, &expanded, LIST("mcp", "--toolsets", TOOLSET_OF_LINK));
        strings_add_list(&arena, &expanded, words);
        words = expanded.items;
    }
    return cli_run(&arena, command_table, words);
}
