/*
 * The file is a header, the project's path, and records. A record is a fixed part, texts that each end in a
 * NUL, and its size once more, so that it can be read from either end. All are aligned to eight bytes.
 */
#include "snapshot/store/journal.h"

#include <sys/mman.h>
#include <unistd.h>

#include "base/system/clock.h"
#include "base/system/file.h"
#include "base/system/path.h"

#define MAGIC "telosj1"
#define ALIGNMENT ((size_t)8)
#define FIRST_POSITION ALIGNMENT

struct file_header {
    char magic[8];
    uint64_t start, file_start;
};

struct record_header {
    uint32_t size, kind;
    int64_t time_ms;
};

struct stored_call {
    struct record_header header;
    struct call_status status;
    int64_t turn;
    uint32_t role, named_offset;
};

struct stored_change {
    struct record_header header;
    struct version before, after;
    uint64_t call, rival, carried_from;
    uint16_t carried, is_untimely;
    uint32_t foresight;
};

static void add_text(struct buf *out, const char *text)
{
    buf_puts(out, text);
    buf_putc(out, '\0');
}

static void pad(struct buf *out)
{
    buf_repeat(out, '\0', (ALIGNMENT - out->len % ALIGNMENT) % ALIGNMENT);
}

static struct buf file_header_of(struct arena *arena, const char *root, uint64_t start)
{
    struct buf out = { arena };
    buf_repeat(&out, '\0', sizeof(struct file_header));
    add_text(&out, root);
    pad(&out);
    memcpy(out.ptr, &(struct file_header){ MAGIC, start, out.len }, sizeof(struct file_header));
    return out;
}

static off_t offset_of(const struct journal *journal, uint64_t position)
{
    return (off_t)(position - journal->start + journal->file_start);
}

static bool write_at(struct journal *journal, off_t offset, struct str bytes, struct err *err)
{
    return (lseek(journal->fd, offset, SEEK_SET) == offset && fd_write_all(journal->fd, bytes)) ||
           fail_errno(err, "cannot write %s", journal->path);
}

static bool map_file(struct journal *journal, size_t size, struct err *err)
{
    void *bytes = mmap(NULL, size, PROT_READ, MAP_SHARED, journal->fd, 0);
    if (bytes == MAP_FAILED)
        return fail_errno(err, "cannot map %s", journal->path);
    if (journal->mapped.len)
        VEC_PUSH(journal->arena, &journal->old_mappings, journal->mapped);
    journal->mapped = (struct str){ bytes, size };
    return true;
}

/* Room to grow into, so that the file need not be mapped again after each append. */
static size_t with_spare_room(off_t size)
{
    return (size_t)size + MIB;
}

bool journal_load(struct journal *journal, const char *root, struct err *err)
{
    off_t size = lseek(journal->fd, 0, SEEK_END);
    if (size < (off_t)sizeof(struct file_header) && root) {
        struct buf header = file_header_of(journal->arena, root, FIRST_POSITION);
        if (!write_at(journal, 0, buf_str(&header), err))
            return false;
        size = (off_t)header.len;
    }
    if (size < (off_t)sizeof(struct file_header))
        return fail(err, ERR_NOT_FOUND, "%s is empty", journal->path);
    if (!map_file(journal, with_spare_room(size), err))
        return false;
    const struct file_header *header = (const void *)journal->mapped.ptr;
    if (memcmp(header->magic, MAGIC, sizeof header->magic) != 0 || header->file_start <= sizeof *header ||
        header->file_start > (uint64_t)size || header->file_start % ALIGNMENT || !header->start ||
        header->start % ALIGNMENT || header->start > INT64_MAX / 2 ||
        journal->mapped.ptr[header->file_start - 1])
        return fail(err, ERR_INPUT,
                    "%s is from a newer Telos, or damaged; move its folder away to begin anew",
                    journal->path);
    journal->root = journal->mapped.ptr + sizeof *header;
    journal->start = header->start;
    journal->file_start = header->file_start;
    journal->end = journal->written_end = header->start + ((uint64_t)size - header->file_start);
    journal->unwritten = (struct buf){ journal->arena };
    return true;
}

bool journal_cut(struct journal *journal, uint64_t end, struct err *err)
{
    if (end == journal->written_end)
        return true;
    journal->end = journal->written_end = end;
    return ftruncate(journal->fd, offset_of(journal, end)) == 0 ||
           fail_errno(err, "cannot repair %s", journal->path);
}

void journal_close(struct journal *journal)
{
    VEC_EACH (mapping, &journal->old_mappings)
        file_unmap(mapping);
    file_unmap(&journal->mapped);
    fd_close(&journal->fd);
}

static uint64_t size_in(const char *trailer)
{
    uint64_t size = 0;
    memcpy(&size, trailer, sizeof size);
    return size;
}

/* NULL unless a whole record is there. Its last text is then sure to end within it. */
static const struct record_header *record_at(const struct journal *journal, uint64_t position)
{
    if (position < journal->start || position % ALIGNMENT || position >= journal->written_end ||
        journal->written_end - position < sizeof(struct record_header))
        return NULL;
    const char *bytes = journal->mapped.ptr + offset_of(journal, position);
    const struct record_header *header = (const void *)bytes;
    if (header->size <= sizeof *header + sizeof(uint64_t) || header->size % ALIGNMENT ||
        header->size > journal->written_end - position)
        return NULL;
    const char *trailer = bytes + header->size - sizeof(uint64_t);
    return size_in(trailer) == header->size && !trailer[-1] ? header : NULL;
}

bool journal_recover(struct journal *journal, struct err *err)
{
    uint64_t end = journal->start;
    for (const struct record_header *record; (record = record_at(journal, end));)
        end += record->size;
    return journal_cut(journal, end, err);
}

uint64_t journal_first(const struct journal *journal, uint64_t position)
{
    position = MAX(position, journal->start);
    return record_at(journal, position) ? position : 0;
}

uint64_t journal_next(const struct journal *journal, uint64_t position)
{
    const struct record_header *record = record_at(journal, position);
    return record && record_at(journal, position + record->size) ? position + record->size : 0;
}

uint64_t journal_previous(const struct journal *journal, uint64_t position)
{
    if (position <= journal->start || position > journal->written_end || position % ALIGNMENT)
        return 0;
    const char *trailer = journal->mapped.ptr + offset_of(journal, position) - sizeof(uint64_t);
    uint64_t size = size_in(trailer);
    return size && size <= position && record_at(journal, position - size) ? position - size : 0;
}

int64_t journal_time_ms(const struct journal *journal, uint64_t position)
{
    const struct record_header *record = record_at(journal, position);
    return record ? record->time_ms : 0;
}

/* The texts that follow a record's fixed part. Empty if it is not of this kind. */
static struct str texts_of(const struct record_header *record, enum record_kind kind, size_t fixed_size)
{
    if (!record || record->kind != kind || record->size <= fixed_size + sizeof(uint64_t))
        return (struct str){ 0 };
    return (struct str){ (const char *)record + fixed_size, record->size - fixed_size - sizeof(uint64_t) };
}

static const char *next_text(struct str *texts)
{
    struct str text;
    return str_next(texts, '\0', &text) ? text.ptr : "";
}

bool journal_call(const struct journal *journal, uint64_t position, struct recorded_call *call)
{
    const struct stored_call *stored = (const void *)record_at(journal, position);
    struct str texts = texts_of((const void *)stored, RECORD_CALL, sizeof *stored);
    if (!texts.len)
        return false;
    *call = (struct recorded_call){ .position = position,
                                    .time_ms = stored->header.time_ms,
                                    .status = stored->status,
                                    .role = (enum call_role)stored->role,
                                    .turn = stored->turn,
                                    .named = str_from(texts, stored->named_offset) };
    call->receipt_id = next_text(&texts);
    call->session = next_text(&texts);
    call->ledger_session = next_text(&texts);
    call->call_id = next_text(&texts);
    return true;
}

bool journal_change(const struct journal *journal, uint64_t position, struct change *change)
{
    const struct stored_change *stored = (const void *)record_at(journal, position);
    struct str texts = texts_of((const void *)stored, RECORD_CHANGE, sizeof *stored);
    if (!texts.len)
        return false;
    *change = (struct change){ .position = position,
                               .time_ms = stored->header.time_ms,
                               .path = texts.ptr,
                               .before = stored->before,
                               .after = stored->after,
                               .call = stored->call,
                               .rival = stored->rival,
                               .carried_from = stored->carried_from,
                               .carried = stored->carried,
                               .is_untimely = stored->is_untimely,
                               .foresight = (enum foresight)stored->foresight };
    size_t len = strlen(change->path);
    return *change->path == '/' && change->before.git_folder_len <= len &&
           change->after.git_folder_len <= len;
}

/* A named path is its foresight, '+' if it is recursive or else '-', and the path. */
struct named_paths call_named_paths(struct arena *arena, const struct recorded_call *call)
{
    struct named_paths named = { 0 };
    for (struct str rest = call->named, text; str_next(&rest, '\0', &text) && text.len > 2;)
        VEC_PUSH(arena, &named,
                 (struct named_path){ text.ptr + 2, (enum foresight)text.ptr[0], text.ptr[1] == '+' });
    return named;
}

static uint64_t add_record(struct journal *journal, struct record_header *header, size_t fixed_size,
                           struct str texts)
{
    struct buf *out = &journal->unwritten;
    uint64_t position = journal->end;
    uint64_t size = fixed_size + (texts.len + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT + sizeof size;
    header->size = (uint32_t)size;
    buf_add(out, (struct str){ (const char *)header, fixed_size });
    buf_add(out, texts);
    pad(out);
    buf_add(out, (struct str){ (const char *)&size, sizeof size });
    journal->end += size;
    return position;
}

void journal_add_call(struct journal *journal, struct recorded_call *call, const struct named_paths *named)
{
    struct buf texts = { journal->arena };
    add_text(&texts, call->receipt_id);
    add_text(&texts, call->session);
    add_text(&texts, call->ledger_session);
    add_text(&texts, call->call_id);
    if (!call->time_ms)
        call->time_ms = clock_now_ms();
    struct stored_call stored = { .header = { .kind = RECORD_CALL, .time_ms = call->time_ms },
                                  .status = call->status,
                                  .turn = call->turn,
                                  .role = call->role,
                                  .named_offset = (uint32_t)texts.len };
    VEC_EACH (path, named) {
        buf_putc(&texts, (char)path->foresight);
        buf_putc(&texts, path->recursive ? '+' : '-');
        add_text(&texts, path->path);
    }
    call->position = add_record(journal, &stored.header, sizeof stored, buf_str(&texts));
}

void journal_add_change(struct journal *journal, struct change *change)
{
    if (!change->time_ms)
        change->time_ms = clock_now_ms();
    change->position = change->after.origin = journal->end;
    struct stored_change stored = { .header = { .kind = RECORD_CHANGE, .time_ms = change->time_ms },
                                    .before = change->before,
                                    .after = change->after,
                                    .call = change->call,
                                    .rival = change->rival,
                                    .carried_from = change->carried_from,
                                    .carried = change->carried,
                                    .is_untimely = change->is_untimely,
                                    .foresight = change->foresight };
    add_record(journal, &stored.header, sizeof stored,
               (struct str){ change->path, strlen(change->path) + 1 });
}

bool journal_flush(struct journal *journal, struct err *err)
{
    if (!journal->unwritten.len)
        return true;
    if (!write_at(journal, offset_of(journal, journal->written_end), buf_str(&journal->unwritten), err))
        return false;
    off_t size = offset_of(journal, journal->end);
    if ((size_t)size > journal->mapped.len && !map_file(journal, with_spare_room(size), err))
        return false;
    journal->unwritten.len = 0;
    journal->written_end = journal->end;
    return true;
}

bool journal_set_status(struct journal *journal, const struct recorded_call *call, struct err *err)
{
    off_t offset = offset_of(journal, call->position) + (off_t)offsetof(struct stored_call, status);
    return write_at(journal, offset, (struct str){ (const char *)&call->status, sizeof call->status }, err);
}

bool journal_blank(struct journal *journal, uint64_t position, struct err *err)
{
    struct recorded_call call;
    struct change change;
    struct str paths = { 0 };
    if (journal_call(journal, position, &call))
        paths = call.named;
    else if (journal_change(journal, position, &change))
        paths = str_of(change.path);
    if (!paths.len)
        return true;
    struct str zeros = { arena_alloc(journal->arena, paths.len, 1), paths.len };
    return write_at(journal, paths.ptr - journal->mapped.ptr, zeros, err);
}

bool journal_expire(struct journal *journal, uint64_t start, struct err *err)
{
    struct arena *arena = journal->arena;
    AUTO(new_file_discard) struct new_file file = { .fd = -1 };
    struct buf header = file_header_of(arena, journal->root, start);
    struct str records = { journal->mapped.ptr + offset_of(journal, start), journal->written_end - start };
    if (!new_file_open(arena, path_parent(arena, journal->path), 0600, &file, err))
        return false;
    if (!fd_write_all(file.fd, buf_str(&header)) || !fd_write_all(file.fd, records))
        return fail_errno(err, "cannot write %s", journal->path);
    return new_file_commit(arena, &file, journal->path, WRITE_DURABLE, err);
}
