/*
 * The undo store, saved/ in the state folder. What is saved before one act is RECEIPT.json, its manifest,
 * and RECEIPT.data, the files' bytes end to end. Both are exact, so they are private and never redacted.
 */
#pragma once

#include "base/sha256.h"
#include "gate/effects.h"
#include "gate/policy.h"

#define SAVED_SCHEMA "telos.saved/v1"
#define SAVING_MAX_FILES 20000

struct saved_file {
    const char *path;
    enum access_kind fate;
    bool sole; /* as far as we know, nothing else has it */
};

/* A committed file or folder, of which only the commit is noted. */
struct saved_tree {
    const char *repository, *path;
};

/* What to save before an act. */
struct saving {
    int64_t max_bytes, bytes;
    VEC(struct saved_file) files; /* a folder comes before what it holds */
    VEC(struct saved_tree) trees;
    VEC(struct lost_ref) refs;
    bool destructive; /* more than an edit */
};

bool saving_is_empty(const struct saving *saving);
/* How it exceeds the limits of one act. */
const char *saving_size_text(struct arena *arena, const struct saving *saving);

struct act {
    const char *receipt_id, *session, *project;
    bool durable;
    const char *undoes; /* for what an undo overwrites: the act that it restores */
};

/* Copies what fits in saving->max_bytes. *digest is the manifest's. */
MUST_USE bool store_save(struct arena *arena, const struct act *act, const struct saving *saving,
                         struct digest *digest, struct err *err);

/* Receipt ids of the acts in the store, newest first. */
MUST_USE bool store_list(struct arena *arena, struct strings *ids, struct err *err);
MUST_USE bool store_manifest(struct arena *arena, const char *id, struct json **manifest, struct err *err);
/* A manifest's `path` or `target`, which is kept as hex if it is not UTF-8. */
const char *entry_text(struct arena *arena, const struct json *entry, const char *key);

/* A saved file's bytes, checked against its digest: into memory, or to a descriptor. */
MUST_USE bool store_content(struct arena *arena, const char *id, const struct json *entry,
                            struct str *content, struct err *err);
MUST_USE bool store_copy_out(struct arena *arena, const char *id, const struct json *entry, int fd,
                             struct err *err);

/* gc.c */
struct collection {
    int64_t removed, freed_bytes, kept, kept_bytes, sole_bytes;
};

/* Removes what is past the policy's age, then what leaves `room` under its size. A sole copy stays 30 days.
 */
MUST_USE bool store_collect(struct arena *arena, const struct policy *policy, int64_t room, bool dry_run,
                            struct collection *result, struct err *err);
/* Whether `bytes` more fit. Collects first if they do not, or if a day has passed. */
bool store_has_room(struct arena *arena, const struct policy *policy, int64_t bytes, bool dry_run);
MUST_USE bool store_count_bytes(struct arena *arena, int64_t bytes, struct err *err);
/* Removes what was saved in a session, sole copies included. */
MUST_USE bool store_forget(struct arena *arena, const char *session, struct err *err);
