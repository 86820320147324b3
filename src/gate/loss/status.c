#include "gate/loss/status.h"

#include "base/system/git.h"
#include "base/system/path.h"

#define MAX_LITERAL_PATHSPECS 200
#define STATUS_TIMEOUT_MS 15000

static enum file_state state_of_record(char type)
{
    if (type == '?')
        return FILE_UNTRACKED;
    return type == '!' ? FILE_IGNORED : FILE_MODIFIED;
}

/* The records of git-status(1), "Porcelain Format Version 2". */
static void add_record(struct git_status *status, struct str record)
{
    struct arena *arena = status->entries.arena;
    char type = *record.ptr;
    struct str fields[10] = { 0 };
    size_t before_path = 1;
    if (type == '1')
        before_path = 8;
    else if (type == 'u')
        before_path = 10;
    for (size_t i = 0; i < before_path; i++)
        str_next(&record, ' ', &fields[i]);
    struct status_entry *entry = ARENA_NEW(arena, struct status_entry);
    *entry = (struct status_entry){ state_of_record(type), type == '1' && str_ends(fields[1], STR(".")),
                                    type == 'u' };
    if (type == '1' && !str_eq(fields[3], STR("000000")))
        entry->head_blob = str_dup(arena, fields[6]);
    /* After `git rm --cached` a path has two records, and the later, untracked one is the truth. */
    map_entry(&status->entries, record)->value = entry;
}

/* `git status` is silent on files marked assume-unchanged or skip-worktree, which people edit locally. */
static void add_hidden(struct git_status *status, struct str tagged, enum status_scope scope)
{
    for (struct str record; str_next(&tagged, '\0', &record);) {
        /* git's own commands leave a skip-worktree file alone. */
        if (record.len < 3 || !is_one_of(*record.ptr, scope == STATUS_ALL ? "hsS" : "h"))
            continue;
        struct map_entry *listed = map_entry(&status->entries, str_slice(record, 2, record.len));
        struct status_entry *entry = ARENA_NEW(status->entries.arena, struct status_entry);
        *entry = (struct status_entry){ FILE_MODIFIED, .hidden = true };
        listed->value = entry;
    }
}

/* Of a folder that it cannot open, git only warns. */
static void add_unreadable(struct git_status *status, struct str warnings)
{
    for (struct str line; str_next_line(&warnings, &line);) {
        if (!str_skip(&line, STR("warning: could not open directory '")))
            continue;
        struct status_entry *entry = ARENA_NEW(status->entries.arena, struct status_entry);
        entry->state = FILE_UNTRACKED;
        map_entry(&status->entries, str_slice(line, 0, str_after_last(line, '/')))->value = entry;
    }
}

static const char *const *git_args(struct arena *arena, const char *const *words, struct strings pathspecs,
                                   enum status_scope scope)
{
    struct strings args = { 0 };
    bool whole = !pathspecs.count || (scope == STATUS_ALL && pathspecs.count > MAX_LITERAL_PATHSPECS);
    if (scope == STATUS_ALL && !whole)
        strings_add(arena, &args, "--literal-pathspecs");
    strings_add_list(arena, &args, words);
    strings_add(arena, &args, "--");
    if (!whole)
        strings_add_list(arena, &args, pathspecs.items);
    return args.items;
}

struct git_status status_read(struct arena *arena, const char *folder, struct strings pathspecs,
                              enum status_scope scope)
{
    static const char *const untracked[] = {
        [STATUS_TRACKED] = "-uno", [STATUS_UNTRACKED] = "-uall", [STATUS_ALL] = "-unormal"
    };
    struct git_status status = { git_root(arena, folder), { arena } };
    if (!status.root)
        return status;
    folder = pathspecs.count ? folder : status.root;
    const char *const *words =
        LIST("status", "--porcelain=v2", "-z", "--no-renames", "--ignore-submodules=none", untracked[scope],
             scope == STATUS_ALL ? "--ignored=matching" : NULL);
    struct process git = git_process(arena, folder, git_args(arena, words, pathspecs, scope));
    git.timeout_ms = STATUS_TIMEOUT_MS;
    struct git_job tags;
    struct process_result listed = { 0 };
    struct str tagged;
    struct err err = { 0 };
    if (git_start(arena, folder, git_args(arena, LIST("ls-files", "-vz", "--full-name"), pathspecs, scope),
                  &tags, &err))
        status.known =
            git_collect(arena, &tags, git_complete(arena, &git, &listed, &err) ? &tagged : NULL, &err);
    if (!status.known) {
        status.failure = format(arena, "%.*s", (int)strcspn(err.message, "\n"), err.message);
        return status;
    }
    for (struct str record; str_next(&listed.out, '\0', &record);)
        if (record.len && is_one_of(*record.ptr, "1u?!"))
            add_record(&status, record);
    add_hidden(&status, tagged, scope);
    add_unreadable(&status, listed.err);
    return status;
}

struct status_entry status_of(const struct git_status *status, const char *path)
{
    if (!status || !status->known)
        return (struct status_entry){ FILE_UNTRACKED };
    struct str name = str_of(format(status->entries.arena, "%s/", path_below(path, status->root)));
    const struct status_entry *entry = map_get(&status->entries, str_slice(name, 0, name.len - 1));
    for (; !entry && name.len; name.len--)
        entry = name.ptr[name.len - 1] == '/' ? map_get(&status->entries, name) : NULL;
    return entry ? *entry : (struct status_entry){ FILE_CLEAN };
}
