/* A tree as a unified diff from its base. */
#include "base/system/path.h"
#include "gate/snapshots.h"
#include "run/tree/tree.h"
#include "secrets/paths.h"
#include "snapshot/checkout.h"
#include "snapshot/secrecy.h"

#define DIFF_MAX_BYTES (16 * MIB)

static bool is_shown(const struct tree_entry *entry)
{
    return entry->repository && !is_secret_path(entry->path);
}

static struct version version_if_small(struct history *history, const char *path)
{
    struct stat info;
    if (lstat(path, &info) == 0 && info.st_size > PATCH_MAX_FILE_BYTES)
        return version_of_stat(&info);
    return version_keep(history, path);
}

static bool add_files_of(struct history *history, const struct tree *tree, const char *repository,
                         struct patch_files *files, struct err *err)
{
    struct arena *arena = history->arena;
    AUTO(scratch_remove) struct scratch scratch = { history };
    struct buf blobs = { arena };
    const char *base = NULL;
    VEC_EACH (entry, &tree->entries)
        if (is_shown(entry) && equal(entry->repository, repository) && entry->base_blob &&
            entry->base_mode != GIT_MODE_SUBMODULE)
            checkout_list_blob(&blobs, entry->base_mode, entry->base_blob,
                               path_below(path_join(arena, tree->root, entry->path), repository));
    if (!checkout_blobs(&scratch, repository, buf_str(&blobs), &base, err))
        return false;
    VEC_EACH (entry, &tree->entries) {
        if (!is_shown(entry) || !equal(entry->repository, repository))
            continue;
        const char *path = path_join(arena, tree->root, entry->path);
        VEC_PUSH(arena, files,
                 (struct patch_file){
                     entry->path,
                     version_if_small(history, path_join(arena, base, path_below(path, repository))),
                     version_if_small(history, path) });
    }
    return true;
}

bool tree_diff(struct arena *arena, const struct tree *tree, struct str *diff, bool *cut, struct err *err)
{
    AUTO(store_close) struct store store = { arena, snapshot_limits(arena, tree->root) };
    struct history *history = NULL;
    struct patch_files files = { 0 };
    struct map repositories = { arena };
    if (!store_open(&store, STORE_WRITE, err) ||
        !history_open(&store, history_key(arena, tree->root), tree->root, &history, err))
        return false;
    VEC_EACH (entry, &tree->entries)
        if (is_shown(entry) && map_add(&repositories, str_of(entry->repository)) &&
            !add_files_of(history, tree, entry->repository, &files, err))
            return false;
    secrecy_leave_out(history, &files);
    if (!patch_render(history, &files, PATCH_READABLE, diff, err))
        return false;
    *cut = diff->len > DIFF_MAX_BYTES;
    VEC_EACH (file, &files)
        *cut = *cut || file->left_out;
    /* It is cut between lines, so that no half of a secret escapes the redactor. */
    if (diff->len > DIFF_MAX_BYTES)
        diff->len = str_after_last(str_slice(*diff, 0, DIFF_MAX_BYTES), '\n');
    return true;
}
