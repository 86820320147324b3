/*
 * Usage: measure PROGRAM [ARGS]. Ends standard error with a line "NANOSECONDS PEAK_KIB" and exits as the
 * program did. Started straight from Python, a program would be charged with Python's time and memory.
 */
#include <spawn.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>

static long long now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

int main(int argc, char **argv, char **environment)
{
    struct rusage usage;
    pid_t pid = 0;
    int status = 0;
    long long start_ns = now_ns();
    if (argc < 2 || posix_spawnp(&pid, argv[1], NULL, NULL, argv + 1, environment) != 0 ||
        wait4(pid, &status, 0, &usage) < 0)
        return 127;
    fprintf(stderr, "\n%lld %ld\n", now_ns() - start_ns, usage.ru_maxrss);
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}
