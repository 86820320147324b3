#include "tools/control/browser/task.h"

int main(void)
{
    return keeper_main();
}
