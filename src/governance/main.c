#include "base/worker.h"
#include "governance/commands.h"

int main(void)
{
    return worker_main(governance_commands);
}
