#include "command/worker.h"
#include "tools/reach/commands.h"

int main(void)
{
    return worker_main(reach_commands);
}
