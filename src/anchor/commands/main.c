#include "anchor/commands/commands.h"
#include "command/worker.h"

int main(void)
{
    return worker_main(governance_commands);
}
