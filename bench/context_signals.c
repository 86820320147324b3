/*
 * For train_context.py: bench-context_signals ROOT WEIGHT... reads a query, ranks with those weights, and
 * prints each file of the shortlist with its signals as they enter the score.
 */
#include "base/system/file.h"
#include "tools/context/search.h"

int main(int argc, char **argv)
{
    AUTO(arena_release) struct arena arena = { 0 };
    struct err err = { .message =
                           "usage: bench-context_signals ROOT WEIGHT..., with a weight for each signal" };
    float weights[SIGNAL_COUNT], scales[SIGNAL_COUNT];
    bool usable = argc == 2 + SIGNAL_COUNT;
    for (int i = 0; usable && i < SIGNAL_COUNT; i++) {
        double weight = 0;
        usable = str_to_real(str_of(argv[2 + i]), &weight);
        weights[i] = (float)weight;
    }
    AUTO(search_close)
    struct search search = { .arena = &arena, .root = usable ? argv[1] : NULL, .weights = weights };
    struct str query;
    if (!usable || !input_read(&arena, "-", QUERY_MAX_BYTES, &query, &err) ||
        !search_run(&search, query, &err)) {
        fprintf(stderr, "%s\n", err.message);
        return 2;
    }
    size_t count = MIN(search.ranked.count, SHORTLIST);
    signals_scales(&search, count, scales);
    for (size_t i = 0; i < count; i++) {
        printf("%s", search.ranked.items[i]->path);
        for (size_t s = 0; s < SIGNAL_COUNT; s++)
            printf("\t%.6f", (double)(scales[s] * search.ranked.items[i]->signals[s]));
        putchar('\n');
    }
    return 0;
}
