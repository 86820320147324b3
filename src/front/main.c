#include "front/cli.h"
#include "front/table.h"

int main(int argc, char **argv)
{
    AUTO(arena_release) struct arena arena = { 0 };
    return cli_run(&arena, command_table, (const char *const *)argv + (argc > 0));
}
