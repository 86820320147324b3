#include "command/worker.h"
#include "tools/ci/commands.h"

int main(void)
{
    return worker_main(ci_commands);
}
