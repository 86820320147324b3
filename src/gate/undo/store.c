#include "gate/undo/store.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/encoding.h"
#include "base/file.h"
#include "base/git.h"
#include "base/os/os.h"
#include "base/path.h"
#include "base/text.h"
#include "base/utf8.h"
#include "ledger/state.h"

#define MAX_MANIFEST_BYTES (256 * MIB)

bool saving_is_empty(const struct saving *saving)
{
    return !saving->files.count && !saving->trees.count && !saving->refs.count;
}

const char *saving_size_text(struct arena *arena, const struct saving *saving)
{
    if (saving->files.count > SAVING_MAX_FILES)
        return format(arena, "more than %d files", SAVING_MAX_FILES);
    return format(arena, "%s, where undo.max_action_size is %s", text_bytes(arena, (uint64_t)saving->bytes),
                  text_bytes(arena, (uint64_t)saving->max_bytes));
}

static void set_entry_text(struct json *entry, const char *key, const char *text)
{
    if (utf8_valid(str_of(text)))
        json_set_cstr(entry, key, text);
    else
        json_set_cstr(entry, format(entry->arena, "%s_hex", key), hex_encode(entry->arena, str_of(text)));
}

const char *entry_text(struct arena *arena, const struct json *entry, const char *key)
{
    struct str bytes = STR("");
    if (json_get_cstr(entry, key))
        return json_get_cstr(entry, key);
    return hex_decode(arena, json_get_str(entry, format(arena, "%s_hex", key)), &bytes) && bytes.len
               ? bytes.ptr
               : "";
}

/* Copies up to `limit` bytes from `offset`, to a descriptor or a buffer. Returns how many, or -1. */
static int64_t copy_hashed(int from, int64_t offset, int64_t limit, int to, struct buf *kept,
                           struct digest *digest)
{
    struct sha256 hash;
    char chunk[64 * KIB];
    int64_t copied = 0;
    sha256_start(&hash);
    for (ssize_t got;
         copied < limit &&
         (got = pread(from, chunk, (size_t)MIN((int64_t)sizeof chunk, limit - copied), offset + copied)) != 0;
         copied += got) {
        struct str bytes = { chunk, (size_t)got };
        if (got < 0 || (!kept && !fd_write_all(to, bytes)))
            return -1;
        sha256_add(&hash, bytes);
        if (kept)
            buf_add(kept, bytes);
    }
    *digest = sha256_finish(&hash);
    return copied;
}

struct packing {
    struct arena *arena;
    struct new_file data;
    int64_t size, max_bytes;
    struct json *entries, *skipped;
    bool sole;
};

static bool pack_content(struct packing *packing, const char *path, int64_t size, struct json *entry,
                         struct err *err)
{
    AUTO(fd_close)
    int fd = packing->size + size <= packing->max_bytes ? open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW) : -1;
    struct digest digest;
    if (fd < 0)
        return true;
    int64_t copied = copy_hashed(fd, 0, size, packing->data.fd, NULL, &digest);
    if (copied < 0)
        return fail_errno(err, "cannot save %s for undo", path);
    json_set_cstr(entry, "type", "file");
    json_set_int(entry, "offset", packing->size);
    json_set_int(entry, "size", copied);
    json_set_cstr(entry, "sha256", digest.hex);
    packing->size += copied;
    return true;
}

static bool pack_file(struct packing *packing, const struct saved_file *file, struct err *err)
{
    struct stat info;
    if (lstat(file->path, &info) != 0)
        return true;
    struct json *entry = json_new_object(packing->arena);
    set_entry_text(entry, "path", file->path);
    json_set_cstr(entry, "fate", access_names[file->fate]);
    json_set_int(entry, "mode", info.st_mode & 07777);
    json_set_int(entry, "modified_us", os_modified_ns(&info) / 1000);
    json_set_int(entry, "born_us", os_birth_ns(file->path) / 1000);
    const char *target = link_target(packing->arena, file->path);
    if (target)
        set_entry_text(entry, "target", target);
    if (target || S_ISDIR(info.st_mode))
        json_set_cstr(entry, "type", target ? "link" : "folder");
    else if (!pack_content(packing, file->path, info.st_size, entry, err))
        return false;
    if (json_get(entry, "type"))
        json_push(packing->entries, entry);
    else
        json_push_cstr(packing->skipped, file->path);
    packing->sole = packing->sole || file->sole;
    return true;
}

static void note_git_sources(struct packing *packing, const struct saving *saving)
{
    struct map heads = { packing->arena };
    VEC_EACH (tree, &saving->trees) {
        struct map_entry *head = map_entry(&heads, str_of(tree->repository));
        head->value = head->value
                          ? head->value
                          : (void *)git_value(packing->arena, tree->repository, LIST("rev-parse", "HEAD"));
        struct json *entry = json_push_object(packing->entries);
        set_entry_text(entry, "path", tree->path);
        json_set_cstr(entry, "type", "committed");
        set_entry_text(entry, "repository", tree->repository);
        json_set_cstr(entry, "commit", head->value);
    }
    VEC_EACH (ref, &saving->refs) {
        struct json *entry = json_push_object(packing->entries);
        json_set_cstr(entry, "type", "ref");
        set_entry_text(entry, "repository", ref->folder);
        json_set_cstr(entry, "ref", ref->name);
        json_set_cstr(entry, "label", ref->label);
        json_set_cstr(entry, "commit", ref->commit);
        packing->sole = true;
    }
}

static void packing_close(struct packing *packing)
{
    new_file_discard(&packing->data);
}

bool store_save(struct arena *arena, const struct act *act, const struct saving *saving,
                struct digest *digest, struct err *err)
{
    AUTO(packing_close)
    struct packing packing = { .arena = arena,
                               .data = { .fd = -1 },
                               .size = 0,
                               .max_bytes = saving->max_bytes,
                               .entries = json_new_array(arena),
                               .skipped = json_new_array(arena) };
    unsigned flags = act->durable ? WRITE_DURABLE : 0;
    const char *folder = NULL;
    if (!state_folder(arena, "saved", &folder, err) ||
        !new_file_open(arena, folder, 0600, &packing.data, err))
        return false;
    VEC_EACH (file, &saving->files)
        if (!pack_file(&packing, file, err))
            return false;
    note_git_sources(&packing, saving);

    struct json *manifest = json_new_object(arena);
    json_set_cstr(manifest, "schema", SAVED_SCHEMA);
    json_set_cstr(manifest, "receipt_id", act->receipt_id);
    json_set_cstr(manifest, "session_id", act->session);
    json_set_cstr(manifest, "project", act->project);
    json_set_cstr(manifest, "at", time_to_iso(arena, clock_now_ms()));
    json_set_optional(manifest, "undoes", act->undoes);
    json_set_bool(manifest, "destructive", saving->destructive);
    json_set_bool(manifest, "sole", packing.sole);
    json_set_int(manifest, "bytes", packing.size);
    json_set(manifest, "entries", packing.entries);
    json_set(manifest, "not_saved", packing.skipped);
    struct str text = json_line(arena, manifest);
    *digest = sha256_of(text);
    return new_file_commit(arena, &packing.data, format(arena, "%s/%s.data", folder, act->receipt_id), flags,
                           err) &&
           file_write(arena, format(arena, "%s/%s.json", folder, act->receipt_id), text, 0600, flags, err) &&
           store_count_bytes(arena, packing.size + (int64_t)text.len, err);
}

struct dated {
    const char *id;
    int64_t time_ns;
};

static int compare_newest_first(const void *left, const void *right)
{
    const struct dated *a = left, *b = right;
    return (a->time_ns < b->time_ns) - (a->time_ns > b->time_ns);
}

bool store_list(struct arena *arena, struct strings *ids, struct err *err)
{
    const char *folder = state_path(arena, "saved");
    struct strings names = { 0 };
    VEC(struct dated) acts = { 0 };
    struct stat info;
    if (!folder_list(arena, folder, &names, err))
        return false;
    LIST_EACH (name, names.items)
        if (ends_with(name, ".json") && starts_with(name, "r_") &&
            lstat(path_join(arena, folder, name), &info) == 0)
            VEC_PUSH(arena, &acts,
                     (struct dated){ str_dup(arena, (struct str){ name, strcspn(name, ".") }),
                                     os_modified_ns(&info) });
    VEC_SORT(&acts, compare_newest_first);
    VEC_EACH (act, &acts)
        strings_add(arena, ids, act->id);
    return true;
}

bool store_manifest(struct arena *arena, const char *id, struct json **manifest, struct err *err)
{
    const char *path = state_path(arena, format(arena, "saved/%s.json", id));
    return json_read_file(arena, path, MAX_MANIFEST_BYTES, manifest, err) &&
           (equal(json_get_cstr(*manifest, "schema"), SAVED_SCHEMA) ||
            fail(err, ERR_INPUT, "%s is from a newer Telos, or damaged", path));
}

static bool unpack(struct arena *arena, const char *id, const struct json *entry, int to, struct buf *kept,
                   struct err *err)
{
    AUTO(fd_close) int fd = -1;
    struct digest digest;
    if (!state_open(arena, format(arena, "saved/%s.data", id), O_RDONLY, &fd, err))
        return false;
    if (copy_hashed(fd, json_get_int(entry, "offset", 0), json_get_int(entry, "size", 0), to, kept, &digest) <
        0)
        return fail_errno(err, "cannot restore %s", entry_text(arena, entry, "path"));
    return equal(digest.hex, json_get_cstr(entry, "sha256")) ||
           fail(err, ERR_INPUT, "the saved copy of %s is damaged", entry_text(arena, entry, "path"));
}

bool store_content(struct arena *arena, const char *id, const struct json *entry, struct str *content,
                   struct err *err)
{
    struct buf kept = { arena };
    bool unpacked = unpack(arena, id, entry, -1, &kept, err);
    *content = buf_str(&kept);
    return unpacked;
}

bool store_copy_out(struct arena *arena, const char *id, const struct json *entry, int fd, struct err *err)
{
    return unpack(arena, id, entry, fd, NULL, err);
}
