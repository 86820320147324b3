/* Which of a project's files may be shown to a model, and reading them without leaving its root. */
#pragma once

#include "base/buf.h"
#include "base/err.h"

#define CONTEXT_FILE_MAX_BYTES (2 * MIB)

enum exclusion {
    INCLUDED,
    EXCLUDED_DIRECTORY,
    EXCLUDED_SECRET,
    EXCLUDED_GENERATED,
    EXCLUDED_LINK,
    EXCLUDED_NON_REGULAR,
    EXCLUDED_UNREADABLE,
    EXCLUDED_TOO_LARGE,
    EXCLUDED_BINARY,
    EXCLUDED_DUPLICATE,
    EXCLUDED_IRRELEVANT,
    EXCLUDED_BUDGET,
    EXCLUSION_COUNT,
};
extern const char *const exclusion_names[];

enum file_kind { KIND_SOURCE, KIND_HEADER, KIND_TEST, KIND_PROSE, KIND_DATA, KIND_INSTRUCTIONS };
enum file_kind file_kind_of(const char *path);
/* Under a folder such as vendor or examples. */
bool is_side_path(const char *path);

/* Sorted and relative to root: what git tracks or would add, as if root were a repository where it is none.
 */
MUST_USE bool files_list(struct arena *arena, const char *root, struct strings *paths, struct err *err);

/* Start one as `{ arena, root, -1 }`, with AUTO(file_reader_close). Each thread needs its own. */
struct file_reader {
    struct arena *arena;
    const char *root;
    int folder_fd;
    const char *folder;
    enum exclusion of_folder;
    struct buf bytes, converted;
};

/* *text is padded for the matcher, and lasts until the next read. UTF-16 with a byte-order mark becomes
 * UTF-8. */
enum exclusion file_reader_read(struct file_reader *reader, const char *path, struct str *text);
void file_reader_close(struct file_reader *reader);
