#include "front/table.h"

#include "front/commands.h"
#include "host/commands.h"
#include "ledger/commands.h"
#include "run/commands.h"
#include "run/prompts.h"

const struct command *const command_table[] = {
    setup_commands, front_commands, ledger_commands, run_commands, NULL,
};

const struct prompt *const prompt_table[] = {
    run_prompts,
    NULL,
};

const struct resource *const resource_table[] = {
    NULL,
};
