#include "tools/ci/excerpt.h"

#include <math.h>

#include "base/system/embedded.h"
#include "base/text/text.h"
#include "formats/decision_tree.h"
#include "secrets/redact.h"
#include "tools/ci/features.h"
#include "tools/ci/weigh.h"

#define LINE_OVERHEAD 30.0F /* keeps scraps from winning by their shortness alone */
#define SCRAP_BYTES 6       /* a shorter line says nothing without a neighbour */
#define HEADER_SHARE 12     /* a step's first line may take this part of the budget */

extern const struct embedded_file excerpt_model[];

struct __attribute__((packed)) model {
    uint32_t feature_count, tree_count;
    struct decision_tree trees[];
};

float *log_judge(struct arena *arena, const struct build_log *log)
{
    const struct model *model = (const struct model *)excerpt_model[0].content.ptr;
    if (model->feature_count != LINE_FEATURES)
        BUG("tools/ci/model.bin was trained on other features");
    struct describer describer = describer_start(arena, log);
    float *chances = ARENA_ARRAY(arena, float, log->lines.count + TREE_BATCH);
    float rows[TREE_BATCH][LINE_FEATURES] = { 0 };
    const float *batch[TREE_BATCH];
    for (size_t first = 0; first < log->lines.count; first += TREE_BATCH) {
        for (size_t i = 0; i < TREE_BATCH; i++) {
            batch[i] = rows[i];
            if (first + i < log->lines.count)
                describe_next(&describer, rows[i]);
        }
        for (size_t i = 0; i < model->tree_count; i++)
            tree_add_votes(&model->trees[i], batch, chances + first);
    }
    for (size_t i = 0; i < log->lines.count; i++)
        chances[i] = 1 / (1 + expf(-chances[i]));
    return log_weigh(arena, log, chances);
}

struct candidate {
    size_t index;
    float worth;
};

static int by_worth(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    return a->worth != b->worth ? (a->worth < b->worth) - (a->worth > b->worth)
                                : (a->index < b->index) - (a->index > b->index);
}

static float worth_of(const struct build_log *log, const struct log_line *line, float value, size_t budget)
{
    bool frames_failure =
        line->number == log->last_exit || (log->first_exit && line->number == log->step_line);
    if (frames_failure && line->cost < budget / HEADER_SHARE)
        return 1;
    return value / ((float)line->cost + LINE_OVERHEAD);
}

struct excerpt excerpt_choose(struct arena *arena, const struct build_log *log, const float *values,
                              size_t budget)
{
    VEC(struct candidate) candidates = { 0 };
    for (size_t i = 0; i < log->lines.count; i++) {
        const struct log_line *line = &log->lines.items[i];
        if (!(line->cues & CUE(BLANK)))
            VEC_PUSH(arena, &candidates,
                     (struct candidate){ .index = i, .worth = worth_of(log, line, values[i], budget) });
    }
    VEC_SORT(&candidates, by_worth);

    struct str *chosen = ARENA_ARRAY(arena, struct str, log->lines.count + 1);
    size_t left = budget;
    VEC_EACH (candidate, &candidates) {
        const struct log_line *line = &log->lines.items[candidate->index];
        if (line->cost >= left && candidate != candidates.items)
            continue;
        struct str text = redact(arena, log_text(log, line));
        size_t cost = MAX(line->cost, text.len);
        if (candidate == candidates.items && cost >= left) {
            text = str_of(text_shorten(arena, text, left - 1));
            cost = text.len;
        }
        if (cost >= left)
            continue;
        left -= cost + 1;
        chosen[candidate->index] = text;
    }

    struct excerpt excerpt = { 0 };
    struct buf text = { arena };
    for (size_t i = 0; i < log->lines.count; i++) {
        bool alone = !(i && chosen[i - 1].len) && !chosen[i + 1].len && candidates.count > 1;
        if (!chosen[i].len || (alone && str_trim(chosen[i]).len < SCRAP_BYTES))
            continue;
        VEC_PUSH(arena, &excerpt.numbers, log->lines.items[i].number);
        buf_add(&text, chosen[i]);
        buf_putc(&text, '\n');
    }
    excerpt.text = buf_str(&text);
    return excerpt;
}

struct str excerpt_of_output(struct arena *arena, struct str output, size_t budget)
{
    struct build_log log = { arena };
    log_add(&log, output);
    log_finish(&log);
    return excerpt_choose(arena, &log, log_judge(arena, &log), budget).text;
}
