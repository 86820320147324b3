#include "command/worker.h"
#include "tools/lint/docs/commands.h"

int main(void)
{
    return worker_main(docs_commands);
}
