/* What points at a file from outside: the query's tracebacks, git's history, imports and tests. */
#include <math.h>

#include "base/system/git.h"
#include "base/system/path.h"
#include "ledger/state.h"
#include "secrets/redact.h"
#include "tools/context/search.h"

#define HISTORY_COMMITS "1000"
#define HISTORY_TIMEOUT_MS 3000
#define HISTORY_MAX_BYTES (16 * MIB)
#define SWEEPING_COMMIT_FILES 20
#define LEADERS 5
#define FRAME_DECAY 0.5F

static struct str without_extension(const char *path)
{
    return (struct str){ path, strlen(path) - strlen(path_extension(path)) };
}

/* How many whole segments the two paths share at their ends. *whole: that is all of one of them. */
static size_t shared_tail(struct str a, struct str b, bool *whole)
{
    size_t segments = 0;
    for (;; a.len--, b.len--) {
        bool a_ends = !a.len || a.ptr[a.len - 1] == '/', b_ends = !b.len || b.ptr[b.len - 1] == '/';
        segments += a_ends && b_ends;
        if (!a.len || !b.len || a.ptr[a.len - 1] != b.ptr[b.len - 1]) {
            *whole = a_ends && b_ends;
            return segments;
        }
    }
}

static struct str module_of(const char *path)
{
    struct str module = without_extension(path);
    LIST_EACH (ending, LIST("/__init__", "/index", "/mod"))
        module.len -= str_ends(module, str_of(ending)) ? strlen(ending) : 0;
    return module;
}

static struct str last_segment(struct str path)
{
    return str_from(path, str_after_last(path, '/'));
}

struct namesakes {
    VEC_FIELDS(struct candidate *);
};

/* Returns whether the path names any file. The files that agree with most of it share the credit. */
static bool cite(const struct map *by_name, struct str path, const struct citation *citation, float weight)
{
    const struct namesakes *files =
        map_get(by_name, last_segment(citation->is_module ? path : module_of(path.ptr)));
    size_t best = citation->is_module ? 2 : 1, sharers = 0;
    for (int crediting = 0; files && crediting < 2; crediting++)
        VEC_EACH (entry, files) {
            struct candidate *file = *entry;
            bool whole = false;
            size_t shared =
                shared_tail(citation->is_module ? module_of(file->path) : str_of(file->path), path, &whole);
            /* Another library's utils.py is not ours. */
            if (shared < best || (!whole && shared < 2))
                continue;
            if (!crediting) {
                sharers = shared > best ? 1 : sharers + 1;
                best = shared;
            } else if (weight / (float)sharers > file->signals[SIGNAL_CITED]) {
                file->signals[SIGNAL_CITED] = weight / (float)sharers;
                file->cited_line = citation->line;
            }
        }
    return sharers > 0;
}

void signals_from_citations(struct search *search)
{
    struct arena *arena = search->arena;
    struct map by_name = { arena };
    VEC_EACH (citation, &search->query.citations)
        for (struct str rest = module_of(citation->path), name; str_next(&rest, '/', &name);)
            map_entry(&by_name, name)->value = ARENA_NEW(arena, struct namesakes);
    VEC_EACH (file, &search->files) {
        struct namesakes *files = map_get(&by_name, last_segment(module_of(file->path)));
        if (files && !file->exclusion)
            VEC_PUSH(arena, files, file);
    }
    float frame_weight = 1;
    VEC_EACH (citation, &search->query.citations) {
        struct str path = str_of(citation->path);
        bool found = cite(&by_name, path, citation, citation->line ? frame_weight : citation->weight);
        /* A module is often followed by a class or function. */
        for (; !found && citation->is_module && last_segment(path).len < path.len;
             found = cite(&by_name, path, citation, citation->weight))
            path.len -= last_segment(path).len + 1;
        frame_weight = found && citation->line ? MAX(frame_weight * FRAME_DECAY, 0.15F) : frame_weight;
    }
}

/* The commit's id, and then for each commit \1, its subject and its paths, each ended by NUL. */
static struct str recent_commits(struct search *search)
{
    struct arena *arena = search->arena;
    const char *name =
        format(arena, "cache/history/%016llx", (unsigned long long)hash_bytes(str_of(search->root)));
    struct str log = { 0 };
    if (state_read(arena, name, HISTORY_MAX_BYTES + KIB, &log, NULL) && str_skip(&log, str_of(search->head)))
        return log;
    struct process git = git_process(arena, search->root,
                                     LIST("log", "-z", "-n", HISTORY_COMMITS, "--no-merges", "--no-renames",
                                          "--no-show-signature", "--relative", "--name-only",
                                          "--format=%x01%s", search->head, "--"));
    struct process_result result;
    git.timeout_ms = HISTORY_TIMEOUT_MS;
    git.max_output_bytes = HISTORY_MAX_BYTES;
    if (!process_run(arena, &git, &result, NULL))
        return (struct str){ 0 };
    struct buf cached = { arena };
    buf_puts(&cached, search->head);
    buf_add(&cached, redact(arena, result.out));
    /* Without the cache, the next call only takes longer. */
    bool kept = state_write(arena, name, buf_str(&cached), 0, NULL);
    (void)kept;
    return str_from(buf_str(&cached), strlen(search->head));
}

void signals_from_history(struct search *search)
{
    struct arena *arena = search->arena;
    search->head = git_root(arena, search->root)
                       ? git_value(arena, search->root, LIST("rev-parse", "-q", "--verify", "HEAD"))
                       : NULL;
    for (struct str log = search->head ? recent_commits(search) : STR(""), commit, subject, path;
         str_next(&log, '\1', &commit);) {
        struct candidate *changed[SWEEPING_COMMIT_FILES];
        size_t count = 0;
        float likeness = 0;
        if (!str_next(&commit, '\0', &subject))
            continue;
        struct hits hits = matcher_find_in(search->matcher, arena, subject);
        VEC_EACH (hit, &hits)
            likeness += search->worth[hit->term];
        while (hits.count && count < ARRAY_SIZE(changed) && str_next(&commit, '\0', &path)) {
            str_skip(&path, STR("\n"));
            changed[count] = search_find(search, path.ptr);
            count += changed[count] != NULL;
        }
        for (size_t i = 0; count < ARRAY_SIZE(changed) && i < count; i++) {
            float *signal = &changed[i]->signals[SIGNAL_HISTORY], share = likeness / sqrtf((float)count);
            *signal = sqrtf(*signal * *signal + share * share);
        }
    }
}

/* "parser" of test_parser.py, parser_test.go, parser.spec.ts and ParserTest.java. */
static struct str subject_of(const struct candidate *file)
{
    struct str name = last_segment(module_of(file->path));
    if (file->kind != KIND_TEST)
        return name;
    if (!str_skip(&name, STR("test_")))
        str_skip(&name, STR("test"));
    LIST_EACH (ending, LIST("_test", ".test", "_spec", ".spec", "Tests", "Test"))
        name.len -= str_ends(name, str_of(ending)) ? strlen(ending) : 0;
    return name;
}

static bool imports(const struct candidate *importer, struct str name)
{
    VEC_EACH (line, &importer->outline->imports)
        for (size_t from = 0, at; name.len && (at = str_find(str_from(*line, from), name)) != STR_NOT_FOUND;
             from += at + 1)
            if (from + at && !is_name_char(line->ptr[from + at - 1]) &&
                !is_name_char(line->ptr[from + at + name.len]))
                return true;
    return false;
}

static void relate(struct candidate *file, const struct candidate *leader, enum signal signal, float strength)
{
    if (strength <= file->signals[signal])
        return;
    file->signals[signal] = strength;
    file->related = signal == SIGNAL_PAIRED || !file->related ? leader->path : file->related;
}

void signals_from_neighbours(struct search *search, size_t shortlist)
{
    size_t sources = 0, tests = 0;
    for (size_t i = 0; i < shortlist; i++) {
        const struct candidate *leader = search->ranked.items[i];
        size_t place = leader->kind == KIND_TEST ? tests++ : sources++;
        for (size_t j = 0; place < LEADERS && j < shortlist; j++) {
            struct candidate *file = search->ranked.items[j];
            float strength = 2 / (float)(place + 2);
            if ((file->kind == KIND_TEST) != (leader->kind == KIND_TEST) &&
                str_eq_nocase(subject_of(file), subject_of(leader)))
                relate(file, leader, SIGNAL_PAIRED, strength);
            if (j > i && imports(leader, last_segment(module_of(file->path))))
                relate(file, leader, SIGNAL_IMPORTED, strength);
        }
    }
}
