#include "base/worker.h"
#include "doctors/docs/commands.h"

int main(void)
{
    return worker_main(docs_commands);
}
