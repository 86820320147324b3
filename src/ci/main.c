#include "base/worker.h"
#include "ci/commands.h"

int main(void)
{
    return worker_main(ci_commands);
}
