/*
 * In saved/, each act has RECEIPT.json, which lists what was there before it, and RECEIPT.data, the files'
 * bytes end to end. What the act left was not recorded, so it is read from the disk where that is unchanged.
 */
#include "snapshot/migrate.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/os/os.h"
#include "base/system/file.h"
#include "base/system/git.h"
#include "base/system/path.h"
#include "base/text/encoding.h"
#include "ledger/calls.h"
#include "ledger/ledger.h"
#include "ledger/reader.h"
#include "ledger/state.h"
#include "snapshot/checkout.h"
#include "snapshot/collect.h"
#include "snapshot/repository.h"

#define MAX_MANIFEST_BYTES (256 * MIB)

struct act {
    struct history *history;
    struct recorded_call call;
    int data;
    int64_t closed_us; /* when its call ended, or 0 if no after-event said */
    struct map added;  /* the paths that have a change already */
    struct scratch scratch;
};

static void act_close(struct act *act)
{
    fd_close(&act->data);
    if (!act->history)
        return;
    scratch_remove(&act->scratch);
    history_close(act->history);
}

/* A text that is not UTF-8 was kept as hex. */
static const char *text_of(struct arena *arena, const struct json *entry, const char *key)
{
    struct str bytes = { 0 };
    if (json_get_cstr(entry, key))
        return json_get_cstr(entry, key);
    return hex_decode(arena, json_get_str(entry, format(arena, "%s_hex", key)), &bytes) && bytes.len
               ? bytes.ptr
               : "";
}

static struct version version_left_at(const struct act *act, const char *path)
{
    struct stat info;
    if (act->closed_us && lstat(path, &info) == 0 && !S_ISDIR(info.st_mode) &&
        os_changed_ns(&info) / 1000 >= act->closed_us)
        return (struct version){ .kind = VERSION_UNKNOWN };
    return version_read(path);
}

static void add_change(struct act *act, const char *path, struct version before, struct version after)
{
    after.git_folder_len = before.git_folder_len;
    struct change change = { .time_ms = act->call.time_ms,
                             .path = path,
                             .before = before,
                             .after = after,
                             .call = act->call.position };
    if (map_add(&act->added, str_of(path)) && !version_equal(&before, &after))
        journal_add_change(&act->history->journal, &change);
}

static bool copy_packed(struct act *act, const struct json *entry, struct version *version, struct err *err)
{
    struct str digest;
    version->size = json_get_int(entry, "size", 0);
    if (!hex_decode(act->history->arena, json_get_str(entry, "sha256"), &digest) ||
        digest.len != DIGEST_BYTES)
        return fail(err, ERR_INPUT, "an entry has no digest");
    /* A damaged copy is stored under its own digest, where nothing looks for it. */
    struct version copy = *version;
    bool is_copied = lseek(act->data, json_get_int(entry, "offset", 0), SEEK_SET) >= 0 &&
                     objects_copy_in(&act->history->store->objects, &copy, act->data);
    if (!is_copied && errno != ESTALE && errno != EBADF)
        return fail_errno(err, "cannot copy");
    *version = copy;
    memcpy(version->digest, digest.ptr, DIGEST_BYTES);
    return true;
}

static bool add_saved(struct act *act, const struct json *entry, struct err *err)
{
    struct arena *arena = act->history->arena;
    const char *type = json_get_or(entry, "type", ""), *path = text_of(arena, entry, "path");
    struct version before = { .kind = VERSION_FOLDER, .mode = (uint16_t)json_get_int(entry, "mode", 0600) };
    if (equal(type, "link")) {
        before.kind = VERSION_LINK;
        if (!history_put(act->history, str_of(text_of(arena, entry, "target")), &before, err))
            return false;
    } else if (equal(type, "file")) {
        before.kind = VERSION_FILE;
        if (!copy_packed(act, entry, &before, err))
            return false;
    }
    bool is_gone = among(json_get_cstr(entry, "fate"), "delete move");
    add_change(act, path, before, is_gone ? (struct version){ 0 } : version_left_at(act, path));
    return true;
}

/* Checks out the files that `git ls-tree` gives for these arguments, and lists their names. */
static bool check_out(struct act *act, const char *repository, const char *const *args, struct strings *names,
                      const char **folder)
{
    struct arena *arena = act->history->arena;
    struct str records;
    if (!git_run(arena, repository, args, &records, NULL))
        return false;
    for (struct str rest = records, record; str_next(&rest, '\0', &record);)
        strings_add(arena, names, str_from(record, str_find(record, STR("\t")) + 1).ptr);
    return checkout_blobs(&act->scratch, repository, records, folder, NULL);
}

/* Of a large committed file or folder, only the commit was noted. */
static void add_committed(struct act *act, const struct json *entry)
{
    struct arena *arena = act->history->arena;
    const char *repository = text_of(arena, entry, "repository"), *path = text_of(arena, entry, "path");
    const char *commit = json_get_or(entry, "commit", "HEAD"), *folder = NULL;
    struct strings names = { 0 };
    if (!check_out(act, repository, LIST("--literal-pathspecs", "ls-tree", "-rz", commit, "--", path), &names,
                   &folder)) {
        add_change(act, path, (struct version){ .kind = VERSION_FOLDER, .keeping = LEFT_UNREADABLE },
                   (struct version){ 0 });
        return;
    }
    LIST_EACH (name, names.items)
        if (!file_exists(path_join(arena, repository, name)))
            add_change(act, path_join(arena, repository, name),
                       version_keep(act->history, path_join(arena, folder, name)), (struct version){ 0 });
}

/* A checked-out branch that the act moved took its files and the index along. */
static void add_checkout(struct act *act, const char *repository, const char *commit)
{
    struct arena *arena = act->history->arena;
    const char *index = NULL, *folder = NULL, *git_folder = git_folder_at(arena, repository);
    struct strings names = { 0 };
    struct str changed;
    repository = git_root(arena, repository);
    if (!git_run(arena, repository, LIST("diff-tree", "-r", "-z", "--name-only", commit, "HEAD"), &changed,
                 NULL) ||
        !check_out(act, repository, LIST("ls-tree", "-rz", commit), &names, &folder) ||
        !scratch_path(&act->scratch, "index", &index, NULL))
        return;
    for (struct str name; str_next(&changed, '\0', &name);) {
        const char *path = path_join(arena, repository, name.ptr);
        add_change(act, path, version_keep(act->history, path_join(arena, folder, name.ptr)),
                   version_left_at(act, path));
    }
    struct version before = version_keep(act->history, index);
    const char *own_index = path_join(arena, git_folder, "index");
    before.git_folder_len = (uint16_t)strlen(git_folder);
    add_change(act, own_index, before, version_keep(act->history, own_index));
}

static bool add_ref(struct act *act, const struct json *entry, uint16_t height, struct err *err)
{
    struct arena *arena = act->history->arena;
    const char *repository = text_of(arena, entry, "repository"), *ref = json_get_or(entry, "ref", "");
    const char *commit = json_get_or(entry, "commit", ""), *label = json_get_or(entry, "label", "");
    const char *own_folder = git_folder_at(arena, repository);
    const char *folder =
        own_folder ? git_common_folder(arena, own_folder) : path_join(arena, repository, ".git");
    bool is_stash = equal(ref, "refs/stash");
    struct version before = { .kind = VERSION_REF,
                              .mode = height,
                              .git_folder_len = (uint16_t)strlen(folder) },
                   after = { 0 };
    if (!history_put(act->history,
                     str_of(is_stash ? label + MIN(strcspn(label, " ") + 1, strlen(label)) : commit), &before,
                     err))
        return false;
    const char *now =
        is_stash ? NULL : git_value(arena, repository, LIST("rev-parse", "-q", "--verify", ref));
    if (now)
        after.kind = VERSION_UNKNOWN;
    if (now &&
        equal(git_value(arena, repository, LIST("rev-parse", "-q", "--verify", format(arena, "%s@{1}", ref))),
              commit)) {
        after.kind = VERSION_REF;
        if (!history_put(act->history, str_of(now), &after, err))
            return false;
        if (equal(git_value(arena, repository, LIST("symbolic-ref", "-q", "HEAD")), ref))
            add_checkout(act, repository, commit);
    }
    add_change(act, ref_path(arena, folder, is_stash ? format(arena, STASH_PREFIX "%s", commit) : ref),
               before, after);
    return true;
}

static bool add_entries(struct act *act, const struct json *manifest, struct err *err)
{
    const struct json *entries = json_get(manifest, "entries");
    uint16_t height = UINT16_MAX;
    JSON_EACH (entry, entries) {
        const char *type = json_get_cstr(entry, "type");
        if (equal(type, "committed"))
            add_committed(act, entry);
        else if (!(equal(type, "ref") ? add_ref(act, entry, height--, err) : add_saved(act, entry, err)))
            return false;
    }
    JSON_EACH (path, json_get(manifest, "not_saved"))
        if (starts_with(json_cstr(path), "/"))
            add_change(act, json_cstr(path),
                       (struct version){ .kind = VERSION_FILE, .keeping = LEFT_TOO_LARGE, .unread = true },
                       version_left_at(act, json_cstr(path)));
    return true;
}

/* False if the list was edited after its receipt sealed it. Saved files outlive a lost ledger. */
static bool read_receipts(struct act *act, struct str manifest_text)
{
    AUTO(reader_close) struct reader reader = { .fd = -1, .query.id_start = act->call.receipt_id };
    struct arena *arena = act->history->arena;
    const struct json *found = reader_open(&reader, session_name(arena, act->call.session), NULL)
                                   ? reader_find_near(&reader, act->call.time_ms)
                                   : NULL;
    if (!found)
        return true;
    const struct json *decision = json_copy(arena, found);
    reader.query = (struct receipt_query){ .call_id = receipt_call_id(decision) };
    act->closed_us = reader.query.call_id ? json_get_int(reader_next(&reader), "closed_us", 0) : 0;
    return !json_get(decision, "saved_sha256") ||
           equal(json_get_cstr(decision, "saved_sha256"), sha256_of(manifest_text).hex);
}

static bool find_call(const struct history *history, const char *receipt_id, struct recorded_call *call)
{
    JOURNAL_EACH_BACKWARD (position, &history->journal)
        if (journal_call(&history->journal, position, call) && equal(call->receipt_id, receipt_id))
            return true;
    return false;
}

static bool record_act(struct act *act, const struct json *manifest, struct err *err)
{
    struct journal *journal = &act->history->journal;
    const char *undoes = json_get_cstr(manifest, "undoes");
    struct recorded_call earlier;
    act->call.role = undoes ? ROLE_UNDO : ROLE_TOOL;
    act->call.status.flags = CALL_SEES_ALL | (json_get_true(manifest, "destructive") ? CALL_DESTRUCTIVE : 0U);
    act->call.status.ending = act->closed_us || undoes ? ENDING_RETURNED : ENDING_ABANDONED;
    journal_add_call(journal, &act->call, &(struct named_paths){ 0 });
    if (!add_entries(act, manifest, err))
        return false;
    os_sync_file_system(journal->fd);
    act->call.status.end = journal->end;
    if (!history_commit(act->history, true, err) || !journal_set_status(journal, &act->call, err))
        return false;
    if (!undoes || !find_call(act->history, undoes, &earlier))
        return true;
    earlier.status.undone_by = act->call.position;
    return journal_set_status(journal, &earlier, err);
}

/* An act that cannot be trusted or read is left where it is, until it is too old to matter. */
static bool migrate_act(struct store *store, const char *id, int64_t saved_ms, struct err *err)
{
    struct arena *arena = store->arena;
    const char *list = state_path(arena, format(arena, "saved/%s.json", id));
    const char *data = state_path(arena, format(arena, "saved/%s.data", id));
    struct json *manifest = NULL;
    struct str text;
    bool is_done = clock_now_ms() - saved_ms > MAX(store->limits.max_age_ms, SOLE_COPY_MS);
    if (file_read(arena, list, MAX_MANIFEST_BYTES, &text, NULL) && json_parse(arena, text, &manifest, NULL) &&
        equal(json_get_cstr(manifest, "schema"), "telos.saved/v1") &&
        starts_with(json_get_cstr(manifest, "project"), "/")) {
        const char *root = json_get_cstr(manifest, "project"),
                   *session = json_get_or(manifest, "session_id", "");
        AUTO(act_close)
        struct act act = { .call = { .time_ms = json_get_time(manifest, "at"),
                                     .receipt_id = id,
                                     .session = session,
                                     .ledger_session = session },
                           .data = open(data, O_RDONLY | O_NOFOLLOW | O_CLOEXEC),
                           .added = { arena } };
        if (!history_open(store, format(arena, "%s" MIGRATED_SUFFIX, history_key(arena, root)), root,
                          &act.history, err))
            return false;
        act.scratch.history = act.history;
        bool is_trusted = read_receipts(&act, text);
        if (is_trusted && !find_call(act.history, id, &(struct recorded_call){ 0 }) &&
            !record_act(&act, manifest, err))
            return fail_in(err, "%s", list);
        is_done = is_done || is_trusted;
    }
    return !is_done || (tree_remove(list, err) && tree_remove(data, err));
}

struct dated {
    const char *id;
    int64_t time_ns;
};

static int compare_oldest_first(const void *left, const void *right)
{
    const struct dated *a = left, *b = right;
    return (a->time_ns > b->time_ns) - (a->time_ns < b->time_ns);
}

bool store_migrate(struct store *store, int64_t deadline_ms, struct err *err)
{
    struct arena *arena = store->arena;
    const char *folder = state_path(arena, "saved");
    AUTO(fd_close) int lock = -1;
    struct strings names = { 0 };
    VEC(struct dated) acts = { 0 };
    if (!file_exists(folder))
        return true;
    if (!state_lock(arena, "saved/usage", 0, &lock, err) || !folder_list(arena, folder, &names, err))
        return false;
    LIST_EACH (name, names.items) {
        struct stat info;
        if (starts_with(name, "r_") && ends_with(name, ".json") &&
            lstat(path_join(arena, folder, name), &info) == 0)
            VEC_PUSH(arena, &acts,
                     (struct dated){ str_dup(arena, (struct str){ name, strcspn(name, ".") }),
                                     os_modified_ns(&info) });
    }
    VEC_SORT(&acts, compare_oldest_first);
    size_t left = 0;
    VEC_EACH (act, &acts) {
        if (clock_steady_ms() < deadline_ms && !migrate_act(store, act->id, act->time_ns / 1000000, err))
            return false;
        left += file_exists(format(arena, "%s/%s.json", folder, act->id));
    }
    return left || tree_remove(folder, err);
}
