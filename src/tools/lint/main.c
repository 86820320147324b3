#include "command/worker.h"
#include "tools/lint/commands.h"

int main(void)
{
    return worker_main(doctor_commands);
}
