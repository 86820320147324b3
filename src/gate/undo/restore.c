#include "gate/undo/restore.h"

#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/git.h"
#include "base/os/os.h"
#include "base/path.h"
#include "gate/undo/store.h"
#include "ledger/ledger.h"
#include "ledger/reader.h"
#include "ledger/state.h"

static bool is_type(const struct json *entry, const char *type)
{
    return equal(json_get_cstr(entry, "type"), type);
}

static mode_t mode_of(const struct json *entry)
{
    return (mode_t)json_get_int(entry, "mode", 0600);
}

static bool is_as_saved(struct arena *arena, const struct json *entry, const char *path,
                        const struct stat *info)
{
    struct digest digest;
    if (is_type(entry, "folder"))
        return S_ISDIR(info->st_mode);
    if (is_type(entry, "link"))
        return equal(link_target(arena, path), entry_text(arena, entry, "target"));
    return S_ISREG(info->st_mode) && (info->st_mode & 07777) == mode_of(entry) &&
           info->st_size == json_get_int(entry, "size", -1) && sha256_file(path, &digest, NULL) &&
           equal(digest.hex, json_get_cstr(entry, "sha256"));
}

/* Without an after-event, all we know is that a deleted file which is there again was made since. */
static enum step_state state_of_file(struct arena *arena, const struct json *entry, const char *path,
                                     int64_t closed_us)
{
    struct stat info;
    if (lstat(path, &info) != 0)
        return STEP_RESTORE;
    if (is_as_saved(arena, entry, path, &info))
        return STEP_INTACT;
    bool changed = closed_us ? os_changed_ns(&info) / 1000 >= closed_us
                             : among(json_get_cstr(entry, "fate"), "delete move");
    return changed ? STEP_CHANGED : STEP_RESTORE;
}

/* Its last move took it off the commit, and did not build on it. */
static bool was_only_moved_off(struct arena *arena, const char *repository, const char *ref,
                               const char *commit)
{
    return equal(git_value(arena, repository,
                           LIST("rev-parse", "-q", "--verify", format(arena, "%s@{1}", ref))),
                 commit) &&
           !git_run(arena, repository, LIST("merge-base", "--is-ancestor", commit, ref), NULL, NULL);
}

static enum step_state state_of_ref(struct arena *arena, const struct json *entry)
{
    const char *repository = entry_text(arena, entry, "repository"), *ref = json_get_or(entry, "ref", ""),
               *commit = json_get_or(entry, "commit", "");
    bool stash = equal(ref, "refs/stash");
    const char *now =
        git_value(arena, repository,
                  stash ? LIST("stash", "list", "--format=%H") : LIST("rev-parse", "-q", "--verify", ref));
    if (now && strstr(now, commit))
        return STEP_INTACT;
    return !now || stash || was_only_moved_off(arena, repository, ref, commit) ? STEP_RESTORE : STEP_CHANGED;
}

/* The committed files under the entry's path that are missing now, each ended by a NUL. */
static struct str missing_committed(struct arena *arena, const struct json *entry)
{
    const char *repository = entry_text(arena, entry, "repository");
    struct str names = { 0 };
    struct buf missing = { arena };
    if (git_run(arena, repository,
                LIST("--literal-pathspecs", "ls-tree", "-rz", "--name-only",
                     json_get_or(entry, "commit", "HEAD"), "--", entry_text(arena, entry, "path")),
                &names, NULL))
        for (struct str name; str_next(&names, '\0', &name);)
            if (!file_exists(path_join(arena, repository, name.ptr)))
                buf_add(&missing, (struct str){ name.ptr, name.len + 1 });
    return buf_str(&missing);
}

/* Also when its call ended, or 0 if no after-event says. */
static bool find_sealing_receipt(struct arena *arena, struct restoration *plan, int64_t *closed_us,
                                 struct err *err)
{
    AUTO(reader_close)
    struct reader reader = { .fd = -1, .filter = format(arena, "\"receipt_id\":\"%s", plan->id) };
    struct digest digest;
    if (!sha256_file(state_path(arena, format(arena, "saved/%s.json", plan->id)), &digest, err))
        return false;
    /* Saved files outlive a lost ledger, so a missing receipt is no reason to withhold them. */
    if (reader_open(&reader, session_name(arena, json_get_or(plan->manifest, "session_id", "")), NULL))
        plan->receipt = json_copy(arena, reader_find_near(&reader, time_at(plan->manifest, "at")));
    reader.filter = json_get_cstr(plan->receipt, "action_digest");
    *closed_us = reader.filter ? json_get_int(reader_next(&reader), "closed_us", 0) : 0;
    return !json_get(plan->receipt, "saved_sha256") ||
           equal(json_get_cstr(plan->receipt, "saved_sha256"), digest.hex) ||
           fail(err, ERR_DENIED, "the list of what %s saved was edited after its receipt sealed it",
                plan->id);
}

bool restoration_plan(struct arena *arena, const char *id, struct restoration *plan, struct err *err)
{
    struct json *manifest = NULL;
    if (!store_manifest(arena, id, &manifest, err))
        return false;
    *plan = (struct restoration){ id, manifest };
    int64_t closed_us = 0;
    if (!find_sealing_receipt(arena, plan, &closed_us, err))
        return false;
    JSON_EACH (entry, json_get(manifest, "entries")) {
        struct step step = { entry, is_type(entry, "ref") ? json_get_or(entry, "label", "")
                                                          : entry_text(arena, entry, "path") };
        if (is_type(entry, "ref"))
            step.state = state_of_ref(arena, entry);
        else if (is_type(entry, "committed"))
            step.state =
                !file_exists(step.name) || (is_folder(step.name) && missing_committed(arena, entry).len)
                    ? STEP_RESTORE
                    : STEP_INTACT;
        else
            step.state = state_of_file(arena, entry, step.name, closed_us);
        plan->to_restore += step.state == STEP_RESTORE;
        plan->changed += step.state == STEP_CHANGED;
        VEC_PUSH(arena, &plan->steps, step);
    }
    return true;
}

static void list_for_saving(struct arena *arena, const char *path, struct saving *saving)
{
    struct stat info;
    struct strings names = { 0 };
    if (lstat(path, &info) != 0)
        return;
    VEC_PUSH(arena, &saving->files, (struct saved_file){ path, ACCESS_OVERWRITE, true });
    LIST_EACH (name, S_ISDIR(info.st_mode) && folder_list(arena, path, &names, NULL) ? names.items : NULL)
        list_for_saving(arena, path_join(arena, path, name), saving);
}

static bool save_and_record(struct arena *arena, const struct restoration *plan, const char *session,
                            const char *id, struct err *err)
{
    struct saving saving = { .max_bytes = INT64_MAX / 2 };
    VEC_EACH (step, &plan->steps) {
        const char *repository = entry_text(arena, step->entry, "repository"),
                   *ref = json_get_cstr(step->entry, "ref");
        const char *now = step->state != STEP_INTACT && starts_with(ref ? ref : "", "refs/heads/")
                              ? git_value(arena, repository, LIST("rev-parse", "-q", "--verify", ref))
                              : NULL;
        if (now)
            VEC_PUSH(
                arena, &saving.refs,
                (struct lost_ref){ .folder = repository, .name = ref, .commit = now, .label = step->name });
        else if (step->state != STEP_INTACT && !*repository)
            list_for_saving(arena, step->name, &saving);
    }
    struct json *fields = json_new_object(arena), *body = json_new_object(arena);
    struct act act = { .receipt_id = id,
                       .session = session,
                       .project = json_get_or(plan->manifest, "project", ""),
                       .durable = true,
                       .undoes = plan->id };
    struct digest digest;
    if (!store_save(arena, &act, &saving, &digest, err))
        return false;
    json_set_cstr(fields, "undoes", plan->id);
    json_set_cstr(fields, "saved_sha256", digest.hex);
    json_set_cstr(body, "subject", format(arena, "undo %s", plan->id));
    json_set_cstr(body, "cwd", act.project);
    struct receipt receipt = { "undo.restore",          .id = id,
                               .tier = TIER_REVERSIBLE, .status = STATUS_APPROVED,
                               .fields = fields,        .body = body,
                               .durable = true };
    return ledger_append(arena, session, &receipt, NULL, err);
}

static bool restore_ref(struct arena *arena, const struct json *entry, struct err *err)
{
    const char *ref = json_get_or(entry, "ref", ""), *commit = json_get_or(entry, "commit", ""),
               *label = json_get_or(entry, "label", "");
    const char *message = strchr(label, ' ') ? strchr(label, ' ') + 1 : label;
    return git_run(arena, entry_text(arena, entry, "repository"),
                   equal(ref, "refs/stash") ? LIST("stash", "store", "-q", "-m", message, commit)
                                            : LIST("update-ref", ref, commit),
                   NULL, err);
}

/* The branch that is checked out takes its files along. git refuses if that would touch unsaved work. */
static bool restore_checkout(struct arena *arena, const struct json *entry, struct err *err)
{
    const char *repository = entry_text(arena, entry, "repository");
    return !equal(git_value(arena, repository, LIST("symbolic-ref", "-q", "HEAD")),
                  json_get_or(entry, "ref", "")) ||
           git_run(arena, repository, LIST("reset", "-q", "--keep", json_get_or(entry, "commit", "")), NULL,
                   err);
}

/* Through an index of its own, so that the repository's is left as it is. */
static bool restore_committed(struct arena *arena, const struct json *entry, struct str names,
                              struct err *err)
{
    const char *repository = entry_text(arena, entry, "repository"), *scratch = NULL;
    if (!folder_make_temp(arena, "undo", &scratch, err))
        return false;
    struct process read =
        git_process(arena, repository, LIST("read-tree", json_get_or(entry, "commit", "HEAD")));
    struct process write = git_process(arena, repository, LIST("checkout-index", "-z", "--stdin"));
    struct strings env = { 0 };
    strings_add_list(arena, &env, read.env);
    strings_add(arena, &env, format(arena, "GIT_INDEX_FILE=%s/index", scratch));
    read.env = write.env = env.items;
    write.input = names;
    bool restored = git_finish(arena, &read, NULL, err) && git_finish(arena, &write, NULL, err);
    return tree_remove(scratch, restored ? err : NULL) && restored;
}

static bool restore_file(struct arena *arena, const char *id, const struct step *step, struct err *err)
{
    const struct json *entry = step->entry;
    const char *path = step->name, *parent = path_parent(arena, path);
    struct stat info;
    bool in_the_way = lstat(path, &info) == 0 && (S_ISDIR(info.st_mode) || !is_type(entry, "file"));
    if ((in_the_way && !tree_remove(path, err)) || !folder_make(arena, parent, 0777, err))
        return false;
    if (is_type(entry, "folder"))
        return folder_make(arena, path, 0700, err);
    if (is_type(entry, "link"))
        return symlink(entry_text(arena, entry, "target"), path) == 0 ||
               fail_errno(err, "cannot restore the link %s", path);
    AUTO(new_file_discard) struct new_file file = { .fd = -1 };
    return new_file_open(arena, parent, mode_of(entry), &file, err) &&
           store_copy_out(arena, id, entry, file.fd, err) && new_file_commit(arena, &file, path, 0, err);
}

/* Files come first, since they may be the very repository that the rest is in. */
static bool restore_from_git(struct arena *arena, const struct restoration *plan, struct err *err)
{
    struct buf names = { arena };
    for (size_t i = plan->steps.count; i-- > 0;) {
        const struct step *step = &plan->steps.items[i];
        if (is_type(step->entry, "ref") && step->state != STEP_INTACT &&
            !restore_ref(arena, step->entry, err))
            return false;
        if (!is_type(step->entry, "committed"))
            continue;
        if (step->state != STEP_INTACT)
            buf_add(&names, missing_committed(arena, step->entry));
        bool last_of_repository = !i || !is_type(step[-1].entry, "committed") ||
                                  !equal(entry_text(arena, step[-1].entry, "repository"),
                                         entry_text(arena, step->entry, "repository"));
        if (last_of_repository && names.len && !restore_committed(arena, step->entry, buf_str(&names), err))
            return false;
        names.len = last_of_repository ? 0 : names.len;
    }
    return true;
}

bool restoration_apply(struct arena *arena, const struct restoration *plan, const char *session,
                       const char **receipt_id, struct err *err)
{
    *receipt_id = receipt_new_id(arena);
    if (!save_and_record(arena, plan, session, *receipt_id, err))
        return false;
    VEC_EACH (step, &plan->steps)
        if (step->state != STEP_INTACT && is_type(step->entry, "ref") &&
            !restore_checkout(arena, step->entry, err))
            return false;
    VEC_EACH (step, &plan->steps)
        if (step->state != STEP_INTACT && !*entry_text(arena, step->entry, "repository") &&
            !restore_file(arena, plan->id, step, err))
            return false;
    if (!restore_from_git(arena, plan, err))
        return false;
    /* A folder's mode may forbid writing, so it is set last, from the inside out. */
    for (size_t i = plan->steps.count; i-- > 0;) {
        const struct step *step = &plan->steps.items[i];
        if (step->state != STEP_INTACT && is_type(step->entry, "folder") &&
            chmod(step->name, mode_of(step->entry)) != 0)
            return fail_errno(err, "cannot set the mode of %s", step->name);
    }
    return true;
}
