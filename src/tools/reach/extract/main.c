#include "command/worker.h"
#include "tools/reach/extract/commands.h"

int main(void)
{
    return worker_main(extract_commands);
}
