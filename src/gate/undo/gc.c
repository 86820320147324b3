/* Keeps the undo store within the policy's size and age. */
#include <inttypes.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/os/os.h"
#include "base/path.h"
#include "gate/undo/store.h"
#include "ledger/state.h"

#define SOLE_COPY_MS (30 * DAY_MS)
#define USAGE_FILE "saved/usage"

/* A running total, so that saving need not list the store. Collecting corrects it. */
struct usage {
    int64_t bytes, collected_ms;
};

static struct usage usage_read(int fd)
{
    char text[64];
    struct str rest = fd_read_at(fd, 0, text, sizeof text), bytes, time;
    struct usage usage = { 0 };
    if (!str_next_word(&rest, &bytes) || !str_next_word(&rest, &time) || !str_to_int(bytes, &usage.bytes) ||
        !str_to_int(time, &usage.collected_ms))
        return (struct usage){ 0 };
    return usage;
}

static bool usage_write(int fd, struct usage usage, struct err *err)
{
    char text[64];
    int len = snprintf(text, sizeof text, "%20" PRId64 " %20" PRId64 "\n", usage.bytes, usage.collected_ms);
    return pwrite(fd, text, (size_t)len, 0) == len || fail_errno(err, "cannot write the undo store's size");
}

bool store_count_bytes(struct arena *arena, int64_t bytes, struct err *err)
{
    AUTO(fd_close) int fd = -1;
    if (!state_lock(arena, USAGE_FILE, 0, &fd, err))
        return false;
    struct usage usage = usage_read(fd);
    usage.bytes += bytes;
    return usage_write(fd, usage, err);
}

struct stored {
    const char *manifest, *data;
    int64_t bytes, age_ms;
    bool sole;
};

static struct stored describe(struct arena *arena, const char *id)
{
    struct stored act = { .manifest = state_path(arena, format(arena, "saved/%s.json", id)),
                          .data = state_path(arena, format(arena, "saved/%s.data", id)),
                          .sole = true };
    AUTO(arena_release) struct arena scratch = { 0 };
    struct json *manifest = NULL;
    struct stat info = { 0 };
    act.bytes = lstat(act.data, &info) == 0 ? info.st_size : 0;
    act.bytes += lstat(act.manifest, &info) == 0 ? info.st_size : 0;
    act.age_ms = clock_now_ms() - os_modified_ns(&info) / 1000000;
    if (store_manifest(&scratch, id, &manifest, NULL))
        act.sole = json_get_true(manifest, "sole");
    return act;
}

/* What a killed save left behind. */
static void remove_strays(struct arena *arena)
{
    const char *folder = state_path(arena, "saved");
    struct strings names = { 0 };
    LIST_EACH (name, folder_list(arena, folder, &names, NULL) ? names.items : NULL) {
        const char *path = path_join(arena, folder, name);
        struct stat info;
        bool stray =
            *name == '.' || (ends_with(name, ".data") &&
                             !file_exists(str_replace(arena, str_of(path), STR(".data"), STR(".json"))));
        if (stray && lstat(path, &info) == 0 && clock_now_ms() - os_modified_ns(&info) / 1000000 > DAY_MS)
            unlink(path);
    }
}

bool store_collect(struct arena *arena, const struct policy *policy, int64_t room, bool dry_run,
                   struct collection *result, struct err *err)
{
    AUTO(fd_close) int lock = -1;
    struct strings ids = { 0 };
    if ((!dry_run && !state_lock(arena, USAGE_FILE, 0, &lock, err)) || !store_list(arena, &ids, err))
        return false;
    VEC(struct stored) acts = { 0 };
    *result = (struct collection){ .kept = (int64_t)ids.count };
    LIST_EACH (id, ids.items) {
        VEC_PUSH(arena, &acts, describe(arena, id));
        result->kept_bytes += acts.items[acts.count - 1].bytes;
    }
    for (size_t i = acts.count; i-- > 0;) {
        const struct stored *act = &acts.items[i];
        bool pinned = act->sole && act->age_ms < SOLE_COPY_MS;
        result->sole_bytes += pinned ? act->bytes : 0;
        if (pinned ||
            (act->age_ms <= policy->undo_max_age_ms && result->kept_bytes + room <= policy->undo_max_bytes))
            continue;
        if (!dry_run && (!tree_remove(act->manifest, err) || !tree_remove(act->data, err)))
            return false;
        result->removed++, result->kept--;
        result->freed_bytes += act->bytes;
        result->kept_bytes -= act->bytes;
    }
    if (dry_run)
        return true;
    remove_strays(arena);
    return usage_write(lock, (struct usage){ result->kept_bytes, clock_now_ms() }, err);
}

bool store_has_room(struct arena *arena, const struct policy *policy, int64_t bytes, bool dry_run)
{
    AUTO(fd_close) int fd = -1;
    struct usage usage = state_open(arena, USAGE_FILE, 0, &fd, NULL) ? usage_read(fd) : (struct usage){ 0 };
    struct collection result;
    if (usage.bytes + bytes <= policy->undo_max_bytes && clock_now_ms() - usage.collected_ms < DAY_MS)
        return true;
    /* If the store cannot be used at all, saving fails next, with the real cause. */
    return !store_collect(arena, policy, bytes, dry_run, &result, NULL) ||
           result.kept_bytes + bytes <= policy->undo_max_bytes;
}

bool store_forget(struct arena *arena, const char *session, struct err *err)
{
    struct strings ids = { 0 };
    if (!store_list(arena, &ids, err))
        return false;
    LIST_EACH (id, ids.items) {
        AUTO(arena_release) struct arena scratch = { 0 };
        struct json *manifest = NULL;
        if (!store_manifest(&scratch, id, &manifest, NULL) ||
            !equal(json_get_cstr(manifest, "session_id"), session))
            continue;
        struct stored act = describe(&scratch, id);
        if (!tree_remove(act.manifest, err) || !tree_remove(act.data, err) ||
            !store_count_bytes(&scratch, -act.bytes, err))
            return false;
    }
    return true;
}
