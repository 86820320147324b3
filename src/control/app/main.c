#include "base/worker.h"
#include "control/app/commands.h"

int main(void)
{
    return worker_main(app_commands);
}
