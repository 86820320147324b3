#include "snapshot/store/index.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/os/os.h"
#include "base/system/file.h"
#include "base/system/path.h"

#define MAGIC "telosi1"
#define ALIGNMENT ((size_t)8)
/* Every event reads the batches, so past this size they are folded into the table. */
#define MAX_BATCH_BYTES (48 * KIB)

/* It is followed by the rows, their paths and their versions. */
struct table_header {
    char magic[8];
    uint64_t row_count, path_bytes;
};

/* It is followed by the open calls and the entries. The checksum covers all that comes after it. */
struct batch_header {
    uint64_t checksum, size, journal_end;
    uint32_t open_count;
    uint16_t has_gaps, was_swept;
};

/* It is followed by its path. */
struct stored_entry {
    struct version version;
    uint64_t fingerprint;
    uint32_t flags, path_bytes;
};

static size_t aligned(size_t size)
{
    return (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

static void add_bytes(struct buf *out, const void *bytes, size_t size)
{
    buf_add(out, (struct str){ bytes, size });
}

static struct entry *remember(struct index *index, const struct entry *entry)
{
    struct map_entry *slot = map_entry(&index->updated, str_of(entry->path));
    if (!slot->value)
        slot->value = ARENA_NEW(index->arena, struct entry);
    *(struct entry *)slot->value = *entry;
    return slot->value;
}

static bool load_table(struct index *index)
{
    const struct table_header *header = (const void *)index->mapped.ptr;
    size_t size = index->mapped.len, row_bytes = sizeof(struct index_row) + sizeof(struct version);
    if (size < sizeof *header || memcmp(header->magic, MAGIC, sizeof header->magic) != 0 ||
        header->row_count > size / row_bytes || header->path_bytes > size || header->path_bytes % ALIGNMENT)
        return false;
    index->table_bytes = sizeof *header + header->row_count * row_bytes + header->path_bytes;
    if (index->table_bytes > size || !header->path_bytes)
        return false;
    index->row_count = header->row_count;
    index->rows = (const void *)(header + 1);
    index->paths = (struct str){ (const char *)(index->rows + index->row_count), header->path_bytes };
    index->versions = (const void *)(index->paths.ptr + index->paths.len);
    return index->paths.ptr[index->paths.len - 1] == '\0';
}

static void load_entries(struct index *index, struct str rest)
{
    while (rest.len > sizeof(struct stored_entry)) {
        const struct stored_entry *stored = (const void *)rest.ptr;
        struct str path = str_slice(rest, sizeof *stored, sizeof *stored + stored->path_bytes);
        if (!path.len || path.len % ALIGNMENT || path.ptr[path.len - 1])
            return;
        remember(index, &(struct entry){ path.ptr, stored->version, stored->fingerprint, stored->flags });
        rest = str_from(rest, sizeof *stored + path.len);
    }
}

static uint64_t checksum_of(struct str batch)
{
    return hash_bytes(str_from(batch, sizeof(uint64_t)));
}

/* Returns the batch's size, or 0 for one that a crash tore. */
static size_t load_batch(struct index *index, struct str rest)
{
    const struct batch_header *header = (const void *)rest.ptr;
    if (rest.len < sizeof *header || header->size < sizeof *header || header->size > rest.len ||
        header->size % ALIGNMENT || header->open_count > (header->size - sizeof *header) / sizeof(uint64_t))
        return 0;
    struct str batch = str_slice(rest, 0, header->size);
    if (checksum_of(batch) != header->checksum)
        return 0;
    const uint64_t *open_calls = (const void *)(header + 1);
    index->journal_end = header->journal_end;
    index->has_gaps = header->has_gaps;
    index->was_swept = header->was_swept;
    index->open_calls.count = 0;
    for (size_t i = 0; i < header->open_count; i++)
        VEC_PUSH(index->arena, &index->open_calls, open_calls[i]);
    load_entries(index, str_from(batch, sizeof *header + header->open_count * sizeof *open_calls));
    return batch.len;
}

void index_clear(struct index *index)
{
    *index = (struct index){ .arena = index->arena,
                             .path = index->path,
                             .fd = index->fd,
                             .mapped = index->mapped,
                             .updated = { index->arena } };
}

void index_load(struct index *index)
{
    index_clear(index);
    index->fd = open(index->path, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
    off_t size = index->fd < 0 ? 0 : lseek(index->fd, 0, SEEK_END);
    void *bytes = size > 0 ? mmap(NULL, (size_t)size, PROT_READ, MAP_SHARED, index->fd, 0) : MAP_FAILED;
    if (bytes == MAP_FAILED)
        return;
    index->mapped = (struct str){ bytes, (size_t)size };
    if (load_table(index)) {
        index->file_bytes = index->table_bytes;
        for (size_t used; (used = load_batch(index, str_from(index->mapped, index->file_bytes)));)
            index->file_bytes += used;
        index->loaded = index->file_bytes > index->table_bytes;
    }
    if (!index->loaded)
        index_clear(index);
}

void index_close(struct index *index)
{
    file_unmap(&index->mapped);
    fd_close(&index->fd);
}

const char *index_row_path(const struct index *index, size_t row)
{
    uint32_t offset = index->rows[row].path_offset;
    return offset < index->paths.len ? index->paths.ptr + offset : "";
}

static struct entry entry_of_row(const struct index *index, size_t row)
{
    return (struct entry){ index_row_path(index, row), index->versions[row], index->rows[row].fingerprint,
                           index->rows[row].flags };
}

/* The first row that does not come before the path. */
static size_t find_row(const struct index *index, const char *path)
{
    size_t low = 0;
    for (size_t high = index->row_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (path_order(index_row_path(index, middle), path) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct entry index_get(const struct index *index, const char *path)
{
    const struct entry *updated = map_get(&index->updated, str_of(path));
    if (updated)
        return *updated;
    size_t row = find_row(index, path);
    if (row < index->row_count && equal(index_row_path(index, row), path))
        return entry_of_row(index, row);
    return (struct entry){ path };
}

static bool lies_below(const char *path, const char *folder)
{
    const char *rest = path_below(path, folder);
    return rest && *rest;
}

static int compare_entries(const void *a, const void *b)
{
    return path_order(((const struct entry *)a)->path, ((const struct entry *)b)->path);
}

struct entries index_below(const struct index *index, const char *folder)
{
    struct entries updates = { 0 }, below = { 0 };
    VEC_EACH (slot, &index->updated.entries)
        if (lies_below(slot->key.ptr, folder))
            VEC_PUSH(index->arena, &updates, *(const struct entry *)slot->value);
    VEC_SORT(&updates, compare_entries);

    size_t row = find_row(index, folder), update = 0;
    if (row < index->row_count && equal(index_row_path(index, row), folder))
        row++;
    for (;;) {
        bool has_row = row < index->row_count && lies_below(index_row_path(index, row), folder);
        if (!has_row && update == updates.count)
            return below;
        int order = has_row ? -1 : 1;
        if (has_row && update < updates.count)
            order = path_order(index_row_path(index, row), updates.items[update].path);
        struct entry next = order < 0 ? entry_of_row(index, row) : updates.items[update++];
        if (order <= 0)
            row++;
        if (version_exists(&next.version))
            VEC_PUSH(index->arena, &below, next);
    }
}

void index_set(struct index *index, const struct entry *entry)
{
    VEC_PUSH(index->arena, &index->unwritten, remember(index, entry));
    if (version_is_gap(&entry->version) && entry->version.keeping != LEFT_FOR_LATER)
        index->has_gaps = true;
}

static void add_path(struct buf *out, const char *path)
{
    size_t len = strlen(path);
    add_bytes(out, path, len);
    buf_repeat(out, '\0', aligned(len + 1) - len);
}

/* The batch of all unwritten entries. */
static void add_batch(struct buf *out, const struct index *index)
{
    size_t start = out->len;
    struct batch_header header = { .journal_end = index->journal_end,
                                   .open_count = (uint32_t)index->open_calls.count,
                                   .has_gaps = index->has_gaps,
                                   .was_swept = index->was_swept };
    add_bytes(out, &header, sizeof header);
    add_bytes(out, index->open_calls.items, index->open_calls.count * sizeof(uint64_t));
    VEC_EACH (unwritten, &index->unwritten) {
        const struct entry *entry = *unwritten;
        struct stored_entry stored = { entry->version, entry->fingerprint, entry->flags,
                                       (uint32_t)aligned(strlen(entry->path) + 1) };
        add_bytes(out, &stored, sizeof stored);
        add_path(out, entry->path);
    }
    header.size = out->len - start;
    memcpy(out->ptr + start, &header, sizeof header);
    header.checksum = checksum_of(str_from(buf_str(out), start));
    memcpy(out->ptr + start, &header, sizeof header);
}

static void add_table(struct buf *out, const struct entries *entries)
{
    struct buf paths = { out->arena };
    struct table_header header = { MAGIC, entries->count };
    add_bytes(out, &header, sizeof header);
    VEC_EACH (entry, entries) {
        struct index_row row = { entry->fingerprint, (uint32_t)paths.len,
                                 (uint16_t)(path_name(entry->path) - entry->path), (uint16_t)entry->flags };
        add_bytes(out, &row, sizeof row);
        add_bytes(&paths, entry->path, strlen(entry->path) + 1);
    }
    buf_repeat(&paths, '\0', aligned(paths.len + 1) - paths.len);
    header.path_bytes = paths.len;
    memcpy(out->ptr, &header, sizeof header);
    buf_add(out, buf_str(&paths));
    VEC_EACH (entry, entries)
        add_bytes(out, &entry->version, sizeof entry->version);
}

/* The old table stays mapped, and with the updates in memory it still describes the same snapshot. */
static bool rewrite(struct index *index, bool durable, struct err *err)
{
    struct entries entries = index_below(index, "/");
    struct buf out = { index->arena };
    add_table(&out, &entries);
    size_t table_bytes = out.len;
    index->unwritten.count = 0;
    add_batch(&out, index);
    if (!file_write(index->arena, index->path, buf_str(&out), 0600, durable ? WRITE_DURABLE : 0, err))
        return false;
    fd_close(&index->fd);
    index->fd = open(index->path, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
    index->table_bytes = table_bytes;
    index->file_bytes = out.len;
    index->loaded = true;
    return index->fd >= 0 || fail_errno(err, "cannot open %s", index->path);
}

bool index_commit(struct index *index, uint64_t journal_end, bool durable, struct err *err)
{
    index->journal_end = journal_end;
    size_t least_bytes = index->unwritten.count * sizeof(struct stored_entry);
    if (!index->loaded || index->file_bytes - index->table_bytes + least_bytes > MAX_BATCH_BYTES)
        return rewrite(index, durable, err);
    struct buf batch = { index->arena };
    add_batch(&batch, index);
    if (pwrite(index->fd, batch.ptr, batch.len, (off_t)index->file_bytes) != (ssize_t)batch.len ||
        (durable && !os_sync_data(index->fd)))
        return fail_errno(err, "cannot write %s", index->path);
    index->file_bytes += batch.len;
    index->unwritten.count = 0;
    return true;
}
