#include "command/worker.h"
#include "lab/commands.h"

int main(void)
{
    return worker_main(lab_commands);
}
