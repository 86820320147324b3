#include "tools/ci/weigh.h"

#include "base/map.h"

#define NEIGHBOUR_SHARE 0.25F /* of a line's chance comes from each of its neighbours */
#define LAST_WORDS 0.3F       /* what a step prints last counts, even in a form that the model never met */
#define OTHER_STEP_SHARE 0.3F
#define REPEAT_SHARE 0.3F
#define PASSAGE_LINES 20 /* a repeat within this reach is part of a diff or a table */
#define LEAST_VALUE 0.005F

/* Lines that say what failed, by how plainly they do. */
enum headline { HEADLINE_NONE, HEADLINE_MENTION, HEADLINE_VERDICT, HEADLINE_REPORT, HEADLINE_KINDS };

struct weighing {
    struct arena *arena;
    const struct build_log *log;
    float *values;
    bool *in_failed_step;
};

static void add_chances(struct weighing *weighing, const float *chances)
{
    const struct build_log *log = weighing->log;
    float above = 0;
    size_t last = 0;
    for (size_t i = 0; i < log->lines.count; i++) {
        if (log->lines.items[i].cues & CUE(BLANK))
            continue;
        bool adjoins = above > 0 && log->lines.items[i].number - log->lines.items[last].number <= 2;
        weighing->values[i] =
            (1 - 2 * NEIGHBOUR_SHARE) * chances[i] + (adjoins ? NEIGHBOUR_SHARE * above : 0);
        weighing->values[last] += adjoins ? NEIGHBOUR_SHARE * chances[i] : 0;
        above = chances[i];
        last = i;
    }
}

/* A log that no service marked failed at its end. */
static void add_last_words(struct weighing *weighing)
{
    const struct build_log *log = weighing->log;
    size_t next_exit = log->first_exit ? 0 : log->lines.count;
    bool failed = !log->first_exit;
    for (size_t i = log->lines.count; i-- > 0;) {
        uint32_t cues = log->lines.items[i].cues;
        weighing->values[i] += next_exit ? LAST_WORDS / (float)(next_exit - i) : 0;
        if (cues & CUE(EXIT)) {
            next_exit = i;
            failed = true;
        }
        weighing->in_failed_step[i] = failed;
        weighing->values[i] *= failed ? 1 : OTHER_STEP_SHARE;
        failed = failed && !(log->first_exit && cues & CUE(STEP));
    }
}

/* The entry of the lines that differ from this one only in their numbers and signs. */
static struct map_entry *entry_of_wording(struct map *wordings, struct str text)
{
    char *letters = arena_bytes(wordings->arena, text.len + 1);
    size_t len = 0;
    for (size_t i = 0; i < text.len; i++) {
        letters[len] = text.ptr[i];
        len += is_letter(text.ptr[i]);
    }
    return map_entry(wordings, (struct str){ letters, len });
}

static enum headline headline_of(uint32_t cues)
{
    if (cues & CUE(REPORT))
        return cues & CUE(ECHO) ? HEADLINE_NONE : HEADLINE_REPORT;
    if (!(cues & CUE(TALLY)) && cues & (CUE(SCRIPT) | CUE(FRAME) | CUE(WARNING) | CUE(SUCCESS)))
        return HEADLINE_NONE;
    if (cues & (CUE(VERDICT) | CUE(CRASH) | CUE(TALLY)) && !(cues & CUE(ECHO)))
        return HEADLINE_VERDICT;
    return cues & (CUE(FAIL) | CUE(ERROR) | CUE(LACK)) ? HEADLINE_MENTION : HEADLINE_NONE;
}

/* Of many headlines of a kind, the first ones tend to be the cause and the last ones the summary. */
static void add_headlines(struct weighing *weighing)
{
    static const float bonuses[] = {
        [HEADLINE_MENTION] = 0.5F, [HEADLINE_VERDICT] = 1, [HEADLINE_REPORT] = 2
    };
    const struct build_log *log = weighing->log;
    VEC(size_t) found[HEADLINE_KINDS] = { 0 };
    struct map wordings = { weighing->arena };
    for (size_t i = 0; i < log->lines.count; i++) {
        enum headline kind =
            weighing->in_failed_step[i] ? headline_of(log->lines.items[i].cues) : HEADLINE_NONE;
        struct map_entry *entry =
            kind ? entry_of_wording(&wordings, log_text(log, &log->lines.items[i])) : NULL;
        if (entry && !entry->value) {
            entry->value = &log->lines.items[i];
            VEC_PUSH(weighing->arena, &found[kind], i);
        }
    }
    for (size_t kind = HEADLINE_MENTION; kind < HEADLINE_KINDS; kind++)
        for (size_t i = 0; i < found[kind].count; i++)
            weighing->values[found[kind].items[i]] +=
                bonuses[kind] / (float)MIN(i + 1, found[kind].count - i);
}

static void lessen_repeats(struct weighing *weighing)
{
    const struct build_log *log = weighing->log;
    float *values = weighing->values;
    size_t **best_twins = ARENA_ARRAY(weighing->arena, size_t *, log->lines.count);
    struct map wordings = { weighing->arena };
    for (size_t i = 0; i < log->lines.count; i++) {
        if (values[i] < LEAST_VALUE)
            continue;
        struct map_entry *entry = entry_of_wording(&wordings, log_text(log, &log->lines.items[i]));
        bool is_new = !entry->value;
        size_t *best = best_twins[i] = entry->value =
            is_new ? ARENA_NEW(weighing->arena, size_t) : entry->value;
        if (is_new || values[i] > values[*best])
            *best = i;
    }
    for (size_t i = 0; i < log->lines.count; i++)
        if (!best_twins[i] || MAX(i, *best_twins[i]) - MIN(i, *best_twins[i]) > PASSAGE_LINES)
            values[i] *= REPEAT_SHARE;
}

float *log_weigh(struct arena *arena, const struct build_log *log, const float *chances)
{
    AUTO(arena_release) struct arena scratch = { 0 };
    struct weighing weighing = { &scratch, log, ARENA_ARRAY(arena, float, log->lines.count),
                                 ARENA_ARRAY(&scratch, bool, log->lines.count) };
    add_chances(&weighing, chances);
    add_last_words(&weighing);
    add_headlines(&weighing);
    lessen_repeats(&weighing);
    return weighing.values;
}
