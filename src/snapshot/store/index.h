/*
 * A project's latest snapshot. The file is a sorted table and then batches of later updates, so an update
 * costs one short append however large the project is. A batch also commits the journal's newest records.
 */
#pragma once

#include "base/buf.h"
#include "base/err.h"
#include "base/map.h"
#include "snapshot/store/version.h"

enum entry_flags {
    ENTRY_SWEPT = 1 << 0,   /* every snapshot of the whole project looks at it */
    ENTRY_RECHECK = 1 << 1, /* its fingerprint cannot be trusted, so the next look reads it again */
};

struct entry {
    const char *path;
    struct version version;
    uint64_t fingerprint;
    unsigned flags;
};

struct entries {
    VEC_FIELDS(struct entry);
};

/* What the pass of `stat` reads of a row. It is apart from the versions, so that it fills few pages. */
struct index_row {
    uint64_t fingerprint;
    uint32_t path_offset;
    uint16_t name_offset; /* within the path */
    uint16_t flags;
};

struct index {
    struct arena *arena;
    const char *path;
    int fd;
    struct str mapped;

    size_t row_count;
    const struct index_row *rows;
    const struct version *versions;
    struct str paths;
    struct map updated; /* by path: the struct entry that replaces a row, or adds one */

    bool loaded;              /* false for a new project, or a damaged file */
    uint64_t journal_end;     /* what the last batch committed */
    VEC(uint64_t) open_calls; /* positions in the journal */
    bool has_gaps;            /* something that the owner should hear of was left out, at some time */
    bool was_swept;           /* a snapshot of the whole project has been taken */
    size_t table_bytes, file_bytes;
    VEC(struct entry *) unwritten;
};

/* A missing or damaged file gives an empty index. */
void index_load(struct index *index);
/* Forgets every entry, so that the next snapshot starts afresh. */
void index_clear(struct index *index);
void index_close(struct index *index);

/* An entry whose version is absent, if the path is not in the snapshot. */
struct entry index_get(const struct index *index, const char *path);
/* Everything that exists strictly below a folder, in path_order. "/" gives the whole snapshot. */
struct entries index_below(const struct index *index, const char *folder);
const char *index_row_path(const struct index *index, size_t row);

/* The path must outlive the index. An absent version removes the entry. */
void index_set(struct index *index, const struct entry *entry);
MUST_USE bool index_commit(struct index *index, uint64_t journal_end, bool durable, struct err *err);
