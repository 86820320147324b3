/* One query over one project: a quick count in every file, and then a close look at the best. */
#pragma once

#include "tools/context/match.h"
#include "tools/context/outline.h"

#define SHORTLIST 60

enum signal {
    /* Known for every file. */
    SIGNAL_WORDS,
    SIGNAL_TITLE,
    SIGNAL_PAIRS,
    SIGNAL_NAMES,
    SIGNAL_PHRASES,
    SIGNAL_FILE_NAME,
    SIGNAL_FOLDER,
    SIGNAL_CITED,
    SIGNAL_HISTORY,
    SIGNAL_SIZE,
    SIGNAL_STANDING, /* 0 for source, and less for what is seldom the place of a fix */
    /* Known for the shortlist. */
    SIGNAL_PASSAGE,
    SIGNAL_DENSITY,  /* of branches: faults live in logic, and not in lists of declarations */
    SIGNAL_DECLARES, /* the share of its matches that lie in lists of flags and their defaults */
    SIGNAL_DEFINES,
    SIGNAL_DEFINES_WORDS,
    SIGNAL_IMPORTED,
    SIGNAL_PAIRED,
    SIGNAL_COUNT,
};

extern const float signal_weights[SIGNAL_COUNT];

struct term_count {
    uint16_t term, count;
};

struct candidate {
    const char *path;
    enum exclusion exclusion;
    enum file_kind kind;
    uint32_t bytes;
    VEC(struct term_count) counts;
    float signals[SIGNAL_COUNT], score;
    enum signal strongest;
    int64_t cited_line;
    struct outline *outline; /* once it has been read closely */
    const char *defines;     /* the weightiest of the query's names that it defines */
    const char *related;     /* the file that imports it, or that it is paired with */
};

struct search {
    struct arena *arena;
    const char *root, *head; /* the commit, or NULL */
    const float *weights;    /* by signal; only the trainer gives others than signal_weights */
    struct query query;
    const struct matcher *matcher;
    VEC(struct candidate) files;      /* by path */
    VEC(struct candidate *) ranked;   /* the relevant ones, best first */
    float worth[MAX_TERMS];           /* a term's weight times its rarity */
    VEC(struct candidate *) distinct; /* those that were read closely */
    struct reader_thread *threads;    /* PARALLEL_MAX_THREADS of them */
};

/* Start one as `{ arena, root }`, with AUTO(search_close). */
MUST_USE bool search_run(struct search *search, struct str query, struct err *err);
void search_close(struct search *search);

struct candidate *search_find(const struct search *search, const char *path);
/* Gives the file its outline and scored passages. False if it turns out to be excluded. */
bool search_read_closely(struct search *search, struct candidate *file);

/* For search.c: the signals, in signals.c and relations.c. */
void signals_from_counts(struct search *search);
void signals_from_outline(struct search *search, struct candidate *file, const struct hits *hits);
void signals_from_citations(struct search *search);
void signals_from_history(struct search *search);
void signals_from_neighbours(struct search *search, size_t shortlist);
/* What each signal is multiplied by before its weight, given the first so many files of `ranked`. */
void signals_scales(const struct search *search, size_t count, float scales[SIGNAL_COUNT]);
/* Scores the files of `ranked`, and sorts the first so many. */
void signals_rank(struct search *search, size_t count);
const char *signals_reason(struct arena *arena, const struct candidate *file);
