/* Stands in for libFuzzer, so that its findings run as tests under any compiler. Usage: fuzz FILE... */
#include "base/system/file.h"
#include "targets.h"

int main(int argc, char **argv)
{
    AUTO(arena_release) struct arena arena = { 0 };
    struct str input;
    for (int i = 1; i < argc; i++)
        if (!file_read(&arena, argv[i], MIB, &input, NULL) ||
            LLVMFuzzerTestOneInput((const uint8_t *)input.ptr, input.len))
            return 1;
    return 0;
}
