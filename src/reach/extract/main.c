#include "base/worker.h"
#include "reach/extract/commands.h"

int main(void)
{
    return worker_main(extract_commands);
}
