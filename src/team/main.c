#include "command/worker.h"
#include "team/commands.h"

int main(void)
{
    return worker_main(team_commands);
}
