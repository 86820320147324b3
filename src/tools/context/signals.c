/* What a file's own text and path say of its relevance, and the score that weighs every signal. */
#include <math.h>

#include "base/system/path.h"
#include "tools/context/search.h"

/* BM25's constants. */
#define SATURATION 1.6F
#define LENGTH_SHARE 0.7F

/* A list of flags has every word of a report, in its names and its help, and is seldom where the fault is. */
#define FLAG_LIST_SHARE 0.5F

static const struct {
    float floor; /* if set, the signal is a share of the best file's, or of this where all are weak */
    const char *reason;
} signals[SIGNAL_COUNT] = {
    [SIGNAL_WORDS] = { 5, "has many of the query's words" },
    [SIGNAL_TITLE] = { 5, "has the words of the query's first line" },
    [SIGNAL_PAIRS] = { 10, "has the query's words side by side" },
    [SIGNAL_NAMES] = { 10, "mentions names from the query" },
    [SIGNAL_PHRASES] = { 20, "has text that the query quotes" },
    [SIGNAL_FILE_NAME] = { 8, "its name is in the query" },
    [SIGNAL_FOLDER] = { 8, "its folder is in the query" },
    [SIGNAL_CITED] = { 0, "the query cites it" },
    [SIGNAL_HISTORY] = { 10, "commits with similar messages changed it" },
    [SIGNAL_PASSAGE] = { 5, "one passage has many of the query's words" },
    [SIGNAL_DEFINES] = { 8, "defines" },
    [SIGNAL_DEFINES_WORDS] = { 8, "defines names made of the query's words" },
    [SIGNAL_IMPORTED] = { 0, "imported by" },
    [SIGNAL_PAIRED] = { 0, "paired with" },
};

static float standing_of(const struct query *query, const struct candidate *file)
{
    static const float standings[] = {
        [KIND_HEADER] = -0.25F, [KIND_TEST] = -1, [KIND_PROSE] = -1, [KIND_DATA] = -1, [KIND_INSTRUCTIONS] = 0
    };
    bool asked_for =
        (file->kind == KIND_TEST && query->about_tests) || (file->kind == KIND_PROSE && query->about_docs);
    return standings[file->kind] * (asked_for ? 0.5F : 1) - (is_side_path(file->path) ? 0.5F : 0);
}

/* The share of a name that the query's words cover, times their worth. Names glue words together:
 * "checkexpr". */
static float name_match(const struct search *search, const char *name)
{
    char letters[64];
    size_t len = 0;
    uint64_t covered = 0;
    float worth = 0;
    for (const char *end = name + strlen(name) - strlen(path_extension(name));
         name < end && len < sizeof letters - 1; name++)
        if (is_letter(*name))
            letters[len++] = to_lower(*name);
    letters[len] = '\0';
    VEC_EACH (term, &search->query.terms) {
        const char *at =
            term->kind == TERM_WORD ? memmem(letters, len, term->text.ptr, term->text.len) : NULL;
        uint64_t span = at ? ((1ULL << term->text.len) - 1) << (at - letters) : 0;
        if (at && (term->text.len > 3 || at == letters || !at[3]) && (span & ~covered)) {
            covered |= span;
            worth += search->worth[term - search->query.terms.items];
        }
    }
    return len ? worth * (float)__builtin_popcountll(covered) / (float)len : 0;
}

static void add_path_signals(struct search *search, struct candidate *file, const struct candidate *previous)
{
    const char *name = path_name(file->path);
    size_t folder_len = (size_t)(name - file->path);
    if (previous && path_name(previous->path) == previous->path + folder_len &&
        !memcmp(previous->path, file->path, folder_len)) {
        file->signals[SIGNAL_FOLDER] = previous->signals[SIGNAL_FOLDER];
    } else {
        for (struct str rest = { file->path, folder_len }, folder; str_next(&rest, '/', &folder);)
            file->signals[SIGNAL_FOLDER] += name_match(search, str_dup(search->arena, folder));
    }
    /* Such a file goes by its folder's name. */
    bool nameless = folder_len && (starts_with(name, "__init__.") || starts_with(name, "index.") ||
                                   starts_with(name, "mod."));
    file->signals[SIGNAL_FILE_NAME] =
        name_match(search, nameless ? path_name(path_parent(search->arena, file->path)) : name);
}

/* Rarity is among source files, so that test data and translations do not decide what is common. */
static float measure_terms(struct search *search)
{
    float holders[MAX_TERMS] = { 0 }, files = 0, bytes = 0;
    VEC_EACH (file, &search->files) {
        float share = file->exclusion ? 0 : file->kind == KIND_SOURCE ? 1 : 0.125F;
        files += share;
        bytes += share * (float)file->bytes;
        VEC_EACH (found, &file->counts)
            holders[found->term] += share;
    }
    for (size_t i = 0; i < search->query.terms.count; i++)
        search->worth[i] = search->query.terms.items[i].weight * logf((files + 1) / (holders[i] + 0.5F));
    return (bytes + 1) / MAX(files, 0.125F);
}

void signals_from_counts(struct search *search)
{
    static const enum signal by_kind[] = { [TERM_WORD] = SIGNAL_WORDS,
                                           [TERM_PAIR] = SIGNAL_PAIRS,
                                           [TERM_NAME] = SIGNAL_NAMES,
                                           [TERM_PHRASE] = SIGNAL_PHRASES };
    float mean_bytes = measure_terms(search);
    const struct candidate *previous = NULL;
    VEC_EACH (file, &search->files) {
        if (file->exclusion || file->kind == KIND_INSTRUCTIONS || !file->bytes)
            continue;
        float *signal = file->signals,
              half = SATURATION * (1 - LENGTH_SHARE + LENGTH_SHARE * (float)file->bytes / mean_bytes);
        VEC_EACH (found, &file->counts) {
            const struct term *term = &search->query.terms.items[found->term];
            float count = found->count, worth = search->worth[found->term];
            /* One occurrence of something rare is evidence in a file of any size. */
            signal[by_kind[term->kind]] +=
                worth * count / (count + (term->kind == TERM_WORD ? half : sqrtf(half) / 2));
            signal[SIGNAL_TITLE] += term->in_title ? worth * count / (count + half) : 0;
        }
        add_path_signals(search, file, previous);
        previous = file;
        signal[SIGNAL_SIZE] = logf(MIN((float)file->bytes, 200000) / 10000);
        signal[SIGNAL_STANDING] = standing_of(&search->query, file);
        if (file->counts.count || signal[SIGNAL_FILE_NAME] > 0 || signal[SIGNAL_CITED] > 0)
            VEC_PUSH(search->arena, &search->ranked, file);
    }
}

struct reading {
    const struct search *search;
    struct candidate *file;
    uint8_t in_passage[MAX_TERMS], in_definitions[MAX_TERMS];
    float best_name;
};

/* Returns how much more the hit counts for lying in the name of a definition. */
static float credit_definition(struct reading *reading, const struct hit *hit,
                               const struct definition *definition)
{
    const struct term *term = &reading->search->query.terms.items[hit->term];
    float *signal = reading->file->signals, worth = reading->search->worth[hit->term];
    uint8_t *seen = &reading->in_definitions[hit->term];
    if (!definition || hit->offset < definition->offset ||
        hit->offset >= definition->offset + definition->name_len)
        return 1;
    if (term->kind != TERM_NAME)
        signal[SIGNAL_DEFINES_WORDS] += worth / (float)((*seen + 1) * (*seen + 2));
    else if (!*seen)
        signal[SIGNAL_DEFINES] += worth;
    if (term->kind == TERM_NAME && worth > reading->best_name) {
        reading->best_name = worth;
        reading->file->defines = term->spelling;
    }
    *seen = (uint8_t)MIN(*seen + 1, UINT8_MAX);
    return 2;
}

void signals_from_outline(struct search *search, struct candidate *file, const struct hits *hits)
{
    struct reading reading = { search, file };
    struct outline *outline = file->outline;
    size_t next = 0, passed = 0;
    float all = 0, declared = 0;
    VEC_EACH (passage, &outline->passages) {
        float best = 0;
        bool has_hits =
            next < hits->count && hits->items[next].offset < outline->line_starts.items[passage->end];
        bool lists_flags = has_hits && !search->query.about_flags && passage_lists_flags(outline, passage);
        memset(reading.in_passage, 0, search->query.terms.count);
        for (uint32_t line = passage->first; line < passage->end; line++) {
            while (passed < outline->definitions.count && outline->definitions.items[passed].line <= line)
                passed++;
            for (; next < hits->count && hits->items[next].offset < outline->line_starts.items[line + 1];
                 next++) {
                const struct hit *hit = &hits->items[next];
                uint8_t *seen = &reading.in_passage[hit->term];
                float worth = search->worth[hit->term] *
                              credit_definition(
                                  &reading, hit,
                                  passed && !lists_flags ? &outline->definitions.items[passed - 1] : NULL);
                passage->score += worth / (float)((*seen + 1) * (*seen + 2));
                *seen = (uint8_t)MIN(*seen + 1, UINT8_MAX);
                if (worth > best) {
                    best = worth;
                    passage->best_line = line;
                    passage->best_term = hit->term;
                }
            }
        }
        /* Squares, so that the passages that match best decide. */
        all += passage->score * passage->score;
        if (lists_flags)
            declared += passage->score * passage->score;
        file->signals[SIGNAL_PASSAGE] =
            MAX(file->signals[SIGNAL_PASSAGE], passage->score * (lists_flags ? FLAG_LIST_SHARE : 1));
    }
    file->signals[SIGNAL_DECLARES] = all > 0 ? declared / all : 0;
    for (size_t signal = SIGNAL_WORDS; signal <= SIGNAL_NAMES; signal++)
        file->signals[signal] *= 1 - (1 - FLAG_LIST_SHARE) * file->signals[SIGNAL_DECLARES];
    file->signals[SIGNAL_DENSITY] =
        MIN(10 * (float)outline->branches / (float)(outline_line_count(outline) + 50), 1.5F);
}

static int compare_scores(const void *left, const void *right)
{
    const struct candidate *a = *(const struct candidate *const *)left,
                           *b = *(const struct candidate *const *)right;
    if (a->score != b->score)
        return a->score < b->score ? 1 : -1;
    return strlen(a->path) != strlen(b->path) ? (int)strlen(a->path) - (int)strlen(b->path)
                                              : strcmp(a->path, b->path);
}

void signals_scales(const struct search *search, size_t count, float scales[SIGNAL_COUNT])
{
    for (size_t s = 0; s < SIGNAL_COUNT; s++) {
        float best = signals[s].floor;
        /* A test that quotes the whole report must not flatten the differences between sources. */
        for (size_t i = 0; signals[s].floor > 0 && i < count; i++)
            best = MAX(best, search->ranked.items[i]->signals[s] *
                                 (search->ranked.items[i]->signals[SIGNAL_STANDING] < 0 ? 0.7F : 1));
        scales[s] = best > 0 ? 1 / best : 1;
    }
}

void signals_rank(struct search *search, size_t count)
{
    float scales[SIGNAL_COUNT];
    signals_scales(search, count, scales);
    for (size_t i = 0; i < count; i++) {
        struct candidate *file = search->ranked.items[i];
        float strongest = 0;
        file->score = 0;
        for (size_t s = 0; s < SIGNAL_COUNT; s++) {
            float part = search->weights[s] * scales[s] * file->signals[s],
                  telling = s <= SIGNAL_PAIRS || s == SIGNAL_PASSAGE ? part / 4 : part;
            file->score += part;
            file->strongest = signals[s].reason && telling > strongest ? (enum signal)s : file->strongest;
            strongest = signals[s].reason ? MAX(strongest, telling) : strongest;
        }
    }
    if (count)
        qsort((void *)search->ranked.items, count, sizeof *search->ranked.items, compare_scores);
}

const char *signals_reason(struct arena *arena, const struct candidate *file)
{
    const char *object = file->strongest == SIGNAL_DEFINES    ? file->defines
                         : file->strongest >= SIGNAL_IMPORTED ? file->related
                                                              : NULL;
    return object ? format(arena, "%s %s", signals[file->strongest].reason, object)
                  : signals[file->strongest].reason;
}
