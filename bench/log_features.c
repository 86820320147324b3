/*
 * For train_triage.py: bench-log_features LOG [CHANCES BUDGET]. Writes each kept line's number and features
 * as floats. Given a chance for each of those lines, it prints the numbers of the excerpt's lines.
 */
#include <inttypes.h>

#include "base/system/file.h"
#include "tools/ci/excerpt.h"
#include "tools/ci/features.h"
#include "tools/ci/weigh.h"

static void print_features(const struct build_log *log)
{
    struct describer describer = describer_start(log->arena, log);
    VEC_EACH (line, &log->lines) {
        float row[1 + LINE_FEATURES] = { (float)line->number };
        describe_next(&describer, row + 1);
        fwrite(row, sizeof row, 1, stdout);
    }
}

static void print_excerpt(const struct build_log *log, const float *chances, size_t budget)
{
    struct excerpt excerpt = excerpt_choose(log->arena, log, log_weigh(log->arena, log, chances), budget);
    VEC_EACH (number, &excerpt.numbers)
        printf("%" PRIu64 "\n", *number);
}

int main(int argc, char **argv)
{
    AUTO(arena_release) struct arena arena = { 0 };
    struct str bytes, chances = { 0 };
    int64_t budget = 0;
    struct err err = { .message = "usage: bench-log_features LOG [CHANCES BUDGET]" };
    if ((argc != 2 && argc != 4) || !input_read(&arena, argv[1], 1024 * MIB, &bytes, &err) ||
        (argc == 4 && (!input_read(&arena, argv[2], 1024 * MIB, &chances, &err) ||
                       !str_to_int(str_of(argv[3]), &budget)))) {
        fprintf(stderr, "%s\n", err.message);
        return 2;
    }
    struct build_log log = { &arena };
    log_add(&log, bytes);
    log_finish(&log);
    if (chances.ptr)
        print_excerpt(&log, (const float *)chances.ptr, (size_t)budget);
    else
        print_features(&log);
    return 0;
}
