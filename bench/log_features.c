/* For train_triage.py: reads a log, and writes each kept line's number, length and features as floats. */
#include <unistd.h>

#include "base/file.h"
#include "ci/features.h"

int main(void)
{
    struct arena arena = { 0 };
    struct build_log log = { &arena };
    struct str bytes;
    if (!fd_read_all(&arena, STDIN_FILENO, 1024 * MIB, &bytes, NULL))
        return 1;
    log_add(&log, bytes);
    log_finish(&log);
    struct describer describer = describer_start(&arena, &log);
    VEC_EACH (line, &log.lines) {
        float row[2 + LINE_FEATURES] = { (float)line->number, (float)line->cost };
        describe_next(&describer, row + 2);
        if (!(line->cues & CUE(BLANK)))
            fwrite(row, sizeof row, 1, stdout);
    }
    return 0;
}
