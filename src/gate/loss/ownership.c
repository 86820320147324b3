#include "gate/loss/ownership.h"

#include <fcntl.h>

#include "base/file.h"
#include "base/os/os.h"
#include "base/sha256.h"
#include "gate/undo/store.h"
#include "ledger/reader.h"
#include "ledger/state.h"

/* How far back a session's own work is recognised. Beyond it, work counts as someone else's. */
#define MAX_RECEIPTS 50000
#define MAX_COMPARED_BYTES (16 * MIB)

/*
 * Files get their times from a clock that lags by up to a tick, so we read that same clock. Setting a
 * time that was just looked at makes Linux 6.13 and later use the exact clock, for every later file too.
 */
int64_t file_clock_us(struct arena *arena)
{
    AUTO(fd_close) int fd = -1;
    struct stat info = { 0 };
    if (!state_open(arena, "clock", O_WRONLY | O_CREAT, &fd, NULL) || fstat(fd, &info) != 0 ||
        futimens(fd, NULL) != 0 || fstat(fd, &info) != 0 || futimens(fd, NULL) != 0 || fstat(fd, &info) != 0)
        return 0;
    return os_modified_ns(&info) / 1000;
}

static void load(struct ownership *ownership)
{
    struct arena *arena = ownership->arena;
    AUTO(reader_close) struct reader reader = { .fd = -1, .filter = "ed_us\":" };
    ownership->loaded = true;
    if (!ownership->session || !reader_open(&reader, ownership->session, NULL))
        return;
    struct map closings = { arena }; /* by action digest: the end of the call whose start comes next */
    const struct json *receipt = NULL;
    reader.offset = reader.size;
    for (int i = 0; i < MAX_RECEIPTS && (receipt = reader_previous(&reader)); i++) {
        struct map_entry *closing =
            map_entry(&closings, str_of(str_dup(arena, json_get_str(receipt, "action_digest"))));
        if (json_get(receipt, "closed_us")) {
            closing->value = json_copy(arena, json_get(receipt, "closed_us"));
            continue;
        }
        if (closing->value && json_get_int(receipt, "opened_us", 0))
            VEC_PUSH(arena, &ownership->windows,
                     (struct window){ json_get_int(receipt, "opened_us", 0), json_int(closing->value, 0) });
        closing->value = NULL;
        if (json_get(receipt, "saved_sha256"))
            strings_add(arena, &ownership->saving_receipts,
                        str_dup(arena, json_get_str(receipt, "receipt_id")));
    }
}

static bool in_window(struct ownership *ownership, int64_t time_us)
{
    if (!ownership->loaded)
        load(ownership);
    VEC_EACH (window, &ownership->windows)
        if (time_us >= window->opened_us && time_us < window->closed_us)
            return true;
    return false;
}

bool is_born_in_session(struct ownership *ownership, const char *path)
{
    return in_window(ownership, os_birth_ns(path) / 1000);
}

static void index_saved_files(struct ownership *ownership)
{
    struct arena *arena = ownership->arena;
    ownership->earlier.arena = arena;
    LIST_EACH (id, ownership->saving_receipts.items) {
        struct json *manifest = NULL;
        JSON_EACH (entry, store_manifest(arena, id, &manifest, NULL) ? json_get(manifest, "entries") : NULL) {
            struct map_entry *history =
                map_entry(&ownership->earlier, str_of(entry_text(arena, entry, "path")));
            history->value = history->value ? history->value : json_new_array(arena);
            json_set_cstr(entry, "act", id);
            json_push(history->value, entry);
        }
    }
}

static bool was_clean(const struct json *saved, const char *head_blob)
{
    AUTO(arena_release) struct arena scratch = { 0 };
    struct str content;
    return head_blob && json_get_int(saved, "size", INT64_MAX) <= (int64_t)MAX_COMPARED_BYTES &&
           store_content(&scratch, json_get_cstr(saved, "act"), saved, &content, NULL) &&
           is_git_blob_id(content, head_blob);
}

bool is_own_file(struct ownership *ownership, const char *path, const struct stat *info,
                 const struct status_entry *entry)
{
    if (!in_window(ownership, os_modified_ns(info) / 1000))
        return false;
    if (!ownership->earlier.arena)
        index_saved_files(ownership);
    /* Back through the session's edits, each of which must have found the file as the one before left it. */
    int64_t born_us = os_birth_ns(path) / 1000;
    JSON_EACH (saved, map_get(&ownership->earlier, str_of(path))) {
        if (among(json_get_cstr(saved, "fate"), "overwrite delete") || was_clean(saved, entry->head_blob))
            return true;
        if (!in_window(ownership, json_get_int(saved, "modified_us", 0)))
            return false;
        born_us = json_get_int(saved, "born_us", 0);
    }
    return entry->conflicted || (!entry->head_blob && in_window(ownership, born_us));
}
