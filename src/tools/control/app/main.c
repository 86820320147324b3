#include "command/worker.h"
#include "tools/control/app/commands.h"

int main(void)
{
    return worker_main(app_commands);
}
