#include "tools/ci/features.h"

#define FAR 100000
#define SHAPES (1 << 16)
#define SHAPE_BYTES 48

/* Of the line's end, where tools put the message. */
static uint16_t shape_of(struct str text)
{
    uint32_t hash = 0;
    for (size_t i = text.len, taken = 0; i-- && taken < SHAPE_BYTES;) {
        if (!is_alpha(text.ptr[i]))
            continue;
        hash = hash * 31 + (uint8_t)text.ptr[i];
        taken++;
    }
    return (uint16_t)(hash * 2654435761U >> 16);
}

struct describer describer_start(struct arena *arena, const struct build_log *log)
{
    struct describer describer = { log, .shapes = ARENA_ARRAY(arena, uint16_t, log->lines.count),
                                   .shapes_seen = ARENA_ARRAY(arena, uint16_t, SHAPES),
                                   .shapes_total = ARENA_ARRAY(arena, uint16_t, SHAPES) };
    for (size_t i = 0; i < log->lines.count; i++) {
        const struct log_line *line = &log->lines.items[i];
        describer.shapes[i] = shape_of(log_text(log, line));
        describer.shapes_total[describer.shapes[i]]++;
        for (uint32_t cues = line->cues; cues; cues &= cues - 1)
            describer.total[__builtin_ctz(cues)]++;
    }
    return describer;
}

static float lines_below(struct describer *describer, unsigned cue)
{
    const struct build_log *log = describer->log;
    size_t *next = &describer->below[cue];
    while (*next < log->lines.count &&
           (*next <= describer->index || !(log->lines.items[*next].cues >> cue & 1)))
        ++*next;
    if (*next < log->lines.count)
        return (float)(*next - describer->index);
    /* A log that no service marked failed at its end. */
    return cue == CUE_EXIT && !log->first_exit ? (float)(*next - describer->index) : FAR;
}

static void move_on(struct describer *describer, const struct log_line *line)
{
    bool verdict = line->cues & CUE(VERDICT);
    describer->shapes_seen[describer->shapes[describer->index++]]++;
    describer->verdicts_in_step = line->cues & CUE(STEP) ? 0 : describer->verdicts_in_step + verdict;
    describer->verdict_density = describer->verdict_density * 0.95F + (float)verdict + 1e-6F;
    for (uint32_t cues = line->cues; cues; cues &= cues - 1) {
        describer->above[__builtin_ctz(cues)] = describer->index;
        describer->seen[__builtin_ctz(cues)]++;
    }
}

void describe_next(struct describer *describer, float features[LINE_FEATURES])
{
    const struct build_log *log = describer->log;
    const struct log_line *line = &log->lines.items[describer->index];
    float *out = features;
    for (unsigned cue = 0; cue < CUE_COUNT; cue++) {
        *out++ = (float)(line->cues >> cue & 1);
        *out++ = describer->above[cue] ? (float)(describer->index + 1 - describer->above[cue]) : FAR;
        *out++ = lines_below(describer, cue);
    }
    bool in_failed_step = !log->first_exit || (describer->below[CUE_EXIT] < log->lines.count &&
                                               describer->below[CUE_EXIT] <= describer->below[CUE_STEP]);
    uint16_t shape = describer->shapes[describer->index];
    *out++ = (float)in_failed_step;
    *out++ = (float)(log->first_exit != 0);
    *out++ = (float)line->len;
    *out++ = (float)(log->lines.count - describer->index);
    *out++ = describer->shapes_seen[shape];
    *out++ = describer->shapes_total[shape];
    *out++ = (float)describer->seen[CUE_EXIT];
    *out++ = (float)(describer->total[CUE_EXIT] - describer->seen[CUE_EXIT]);
    *out++ = (float)describer->seen[CUE_VERDICT];
    *out++ = (float)(describer->total[CUE_VERDICT] - describer->seen[CUE_VERDICT]);
    *out++ = (float)(describer->total[CUE_FAIL] - describer->seen[CUE_FAIL]);
    *out++ = (float)(describer->total[CUE_ERROR] - describer->seen[CUE_ERROR]);
    *out++ = (float)describer->verdicts_in_step;
    *out = describer->verdict_density;
    move_on(describer, line);
}
