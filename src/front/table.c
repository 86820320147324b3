#include "front/table.h"

#include "ledger/commands.h"

const struct command *const command_table[] = {
    ledger_commands,
    NULL,
};
