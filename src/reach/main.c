#include "base/worker.h"
#include "reach/commands.h"

int main(void)
{
    return worker_main(reach_commands);
}
