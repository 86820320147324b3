#include "run/tree.h"

#include "base/file.h"
#include "base/git.h"
#include "base/glob.h"
#include "base/map.h"
#include "base/path.h"
#include "proof/packet.h"
#include "run/project.h"

#define MAX_NESTED_REPOSITORIES 16
#define SUBMODULE_MODE "160000"

static const char *empty_tree(struct arena *arena, const char *root)
{
    return git_value(arena, root, LIST("hash-object", "-t", "tree", "/dev/null"));
}

static const char *commit_id(struct arena *arena, const char *root, const char *name)
{
    return git_value(arena, root,
                     LIST("rev-parse", "--quiet", "--verify", format(arena, "%s^{commit}", name)));
}

bool tree_head(struct arena *arena, const char *root, const char **base, struct err *err)
{
    if (!git_root(arena, root))
        return fail(err, ERR_INPUT, "%s is not in a git repository; run 'git init' there", root);
    *base = commit_id(arena, root, "HEAD");
    if (!*base && !git_run(arena, root, LIST("rev-parse", "--git-dir"), NULL, err))
        return false;
    *base = *base ? *base : empty_tree(arena, root);
    return *base || fail(err, ERR_UNAVAILABLE, "git cannot read %s; see what 'git status' says", root);
}

static bool scan(struct arena *arena, struct tree *tree, int depth, struct err *err);

static bool describe(struct arena *arena, const char *path, const char **content, struct err *err)
{
    struct stat info;
    struct digest digest;
    *content = "deleted";
    if (lstat(path, &info) != 0)
        return true;
    if (S_ISLNK(info.st_mode))
        *content = format(arena, "link:%s", sha256_hex(arena, str_of(link_target(arena, path))));
    if (!S_ISREG(info.st_mode))
        return true;
    if (!sha256_file(path, &digest, err))
        return false;
    *content = format(arena, "%s:%s", info.st_mode & S_IXUSR ? "program" : "file", digest.hex);
    return true;
}

/* A submodule's files count one by one, against the commit that the base names for it. */
static bool add_repository(struct arena *arena, struct tree *tree, struct tree_entry entry, int depth,
                           struct err *err)
{
    struct tree inner = { path_join(arena, tree->root, entry.path), .distrust_index = tree->distrust_index };
    if (depth == MAX_NESTED_REPOSITORIES)
        return fail(err, ERR_TOO_LARGE, "repositories nest more than %d deep at %s", depth, inner.root);
    inner.base = entry.base_blob ? commit_id(arena, inner.root, entry.base_blob) : NULL;
    inner.base = inner.base ? inner.base : empty_tree(arena, inner.root);
    if (!inner.base)
        return fail(err, ERR_IO, "git cannot read %s", inner.root);
    if (!scan(arena, &inner, depth + 1, err))
        return false;
    VEC_EACH (file, &inner.entries)
        VEC_PUSH(arena, &tree->entries,
                 (struct tree_entry){ .path = path_join(arena, entry.path, file->path),
                                      .content = file->content,
                                      .base_blob = file->base_blob,
                                      .untracked = entry.untracked });
    entry.content = format(arena, "repository:%s", tree_fingerprint(arena, &inner));
    VEC_PUSH(arena, &tree->entries, entry);
    return true;
}

static bool add_entry(struct arena *arena, struct tree *tree, struct tree_entry entry, bool repository,
                      int depth, struct err *err)
{
    const char *path = path_join(arena, tree->root, entry.path);
    /* A packet is committed with the tree that it proves, so it cannot be part of it. */
    bool is_packet =
        starts_with(entry.path, PROOFS_FOLDER "/") && among(path_extension(entry.path), ".json .html");
    if (is_packet || is_runtime_path(entry.path) || equal(entry.path, tree->left_out))
        return true;
    if (repository && file_exists(path_join(arena, path, ".git")))
        return add_repository(arena, tree, entry, depth, err);
    if (!describe(arena, path, &entry.content, err))
        return false;
    if (entry.base_blob || !equal(entry.content, "deleted"))
        VEC_PUSH(arena, &tree->entries, entry);
    return true;
}

/* Records are ":MODE MODE ID ID STATUS", NUL, the path, NUL. */
static bool add_differences(struct arena *arena, struct tree *tree, struct str records, int depth,
                            struct err *err)
{
    for (struct str record, path; str_next(&records, '\0', &record) && str_next(&records, '\0', &path);) {
        struct str words[3] = { 0 };
        for (size_t i = 0; i < ARRAY_SIZE(words); i++)
            str_next_word(&record, &words[i]);
        struct tree_entry entry = { path.ptr };
        entry.base_blob = str_eq(words[0], STR(":000000")) ? NULL : str_dup(arena, words[2]);
        if (!add_entry(arena, tree, entry, str_eq(words[1], STR(SUBMODULE_MODE)), depth, err))
            return false;
    }
    return true;
}

/* Records are a tag, a space and the path: '?' is untracked, and 'S' or lowercase hidden from git diff. */
static bool add_listed(struct arena *arena, struct tree *tree, struct str records, int depth, struct err *err)
{
    for (struct str record; str_next(&records, '\0', &record);) {
        char tag = *record.ptr;
        if (tag != '?' && tag != 'S' && !is_lower(tag))
            continue;
        bool repository = str_ends(record, STR("/"));
        struct tree_entry entry = { str_dup(arena, str_slice(record, 2, record.len - repository)),
                                    .untracked = tag == '?' };
        entry.base_blob = is_lower(tag) ? "" : NULL;
        if (!add_entry(arena, tree, entry, repository, depth, err))
            return false;
    }
    return true;
}

static int compare_entries(const void *a, const void *b)
{
    const struct tree_entry *first = a, *second = b;
    int order = strcmp(first->path, second->path);
    return order ? order : (int)first->untracked - (int)second->untracked;
}

/* A file that left the index but not the disk is listed twice. */
static void sort_entries(struct tree *tree)
{
    VEC_SORT(&tree->entries, compare_entries);
    size_t kept = 0;
    VEC_EACH (entry, &tree->entries)
        if (!kept || !equal(entry->path, tree->entries.items[kept - 1].path))
            tree->entries.items[kept++] = *entry;
    tree->entries.count = kept;
}

#define LISTING(with_tracked) \
    LIST("ls-files", "-z", "-v", "--others", "--exclude-standard", (with_tracked) ? "--cached" : NULL)

/* The walk for untracked files runs beside the comparison of the tracked ones. */
static bool scan(struct arena *arena, struct tree *tree, int depth, struct err *err)
{
    struct git_job walk;
    struct str differences, listed;
    if (!git_start(arena, tree->root, LISTING(tree->distrust_index), &walk, err))
        return false;
    bool read = git_run(arena, tree->root,
                        LIST("--no-replace-objects", "-c", "diff.autoRefreshIndex=true", "diff", "--raw",
                             "-z", "--no-abbrev", "--no-renames", "--relative", "--ignore-submodules=none",
                             tree->base, "--"),
                        &differences, err);
    if (!git_collect(arena, &walk, read ? &listed : NULL, err) ||
        !add_differences(arena, tree, differences, depth, err) ||
        !add_listed(arena, tree, listed, depth, err))
        return false;
    sort_entries(tree);
    return true;
}

bool tree_scan(struct arena *arena, struct tree *tree, struct err *err)
{
    return scan(arena, tree, 0, err);
}

bool tree_rescan_untracked(struct arena *arena, const struct tree *before, struct tree *tree, struct err *err)
{
    *tree = (struct tree){ .root = before->root,
                           .base = before->base,
                           .left_out = before->left_out,
                           .distrust_index = before->distrust_index };
    struct process walk = git_process(arena, tree->root, LISTING(false));
    struct str listed;
    VEC_EACH (entry, &before->entries)
        if (!entry->untracked)
            VEC_PUSH(arena, &tree->entries, *entry);
    if (!git_finish(arena, &walk, &listed, err) || !add_listed(arena, tree, listed, 0, err))
        return false;
    sort_entries(tree);
    return true;
}

static const char *path_key(struct arena *arena, const char *path)
{
    return format(arena, "%.32s", sha256_of(str_of(path)).hex);
}

const char *tree_fingerprint(struct arena *arena, const struct tree *tree)
{
    struct buf listed = { arena };
    buf_printf(&listed, "%s\n", tree->base);
    VEC_EACH (entry, &tree->entries)
        buf_printf(&listed, "%s %s\n", path_key(arena, entry->path), entry->content);
    return sha256_hex(arena, buf_str(&listed));
}

struct json *tree_json(struct arena *arena, const struct tree *tree)
{
    struct json *entries = json_new_array(arena);
    VEC_EACH (entry, &tree->entries) {
        struct json *item = json_push_object(entries);
        json_set_cstr(item, "path", entry->path);
        json_set_cstr(item, "id", path_key(arena, entry->path));
        json_set_cstr(item, "content", entry->content);
    }
    return entries;
}

static void add_change(struct json *changes, const char *path, const char *change, const char *before,
                       const char *after)
{
    struct json *item = json_push_object(changes);
    json_set_cstr(item, "path", path);
    json_set_cstr(item, "change", change);
    json_set_cstr(item, "before", before);
    json_set_cstr(item, "after", after);
}

struct json *tree_changes(struct arena *arena, const struct json *before, const struct tree *after)
{
    struct json *changes = json_new_array(arena);
    struct map earlier = { arena };
    JSON_EACH (item, before)
        map_entry(&earlier, json_get_str(item, "id"))->value = item;
    VEC_EACH (entry, &after->entries) {
        struct map_entry *match = map_entry(&earlier, str_of(path_key(arena, entry->path)));
        const char *was = json_get_cstr(match->value, "content");
        const char *change = was || entry->base_blob ? "modified" : "added";
        match->value = NULL;
        if (!equal(was, entry->content))
            add_change(changes, entry->path, equal(entry->content, "deleted") ? "deleted" : change, was,
                       entry->content);
    }
    VEC_EACH (unmatched, &earlier.entries)
        if (unmatched->value)
            add_change(changes, json_get_or(unmatched->value, "path", ""), "reverted",
                       json_get_cstr(unmatched->value, "content"), NULL);
    return changes;
}

bool tree_touches(const struct tree *tree, const struct strings *globs)
{
    VEC_EACH (entry, &tree->entries)
        if (glob_match_any(globs->items, entry->path))
            return true;
    return false;
}
