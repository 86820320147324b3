#include "base/worker.h"
#include "doctors/commands.h"

int main(void)
{
    return worker_main(doctor_commands);
}
