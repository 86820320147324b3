#include "gate/loss/status.h"

#include "base/git.h"
#include "base/path.h"

#define MAX_LITERAL_PATHSPECS 200
#define STATUS_TIMEOUT_MS 15000

/* The records of git-status(1), "Porcelain Format Version 2". */
static void add_record(struct git_status *status, struct str record)
{
    struct arena *arena = status->entries.arena;
    char type = *record.ptr;
    struct str fields[10] = { 0 };
    size_t before_path = type == '1' ? 8 : type == 'u' ? 10 : 1;
    for (size_t i = 0; i < before_path; i++)
        str_next(&record, ' ', &fields[i]);
    struct status_entry *entry = ARENA_NEW(arena, struct status_entry);
    *entry = (struct status_entry){ type == '?'   ? FILE_UNTRACKED
                                    : type == '!' ? FILE_IGNORED
                                                  : FILE_MODIFIED,
                                    type == '1' && str_ends(fields[1], STR(".")), type == 'u' };
    if (type == '1' && !str_eq(fields[3], STR("000000")))
        entry->head_blob = str_dup(arena, fields[6]);
    /* After `git rm --cached` a path has two records, and the later, untracked one is the truth. */
    map_entry(&status->entries, record)->value = entry;
}

struct git_status status_read(struct arena *arena, const char *folder, struct strings pathspecs,
                              enum status_scope scope)
{
    struct git_status status = { git_root(arena, folder), { arena } };
    struct strings args = { 0 };
    struct str output;
    if (scope == STATUS_ALL)
        strings_add(arena, &args, "--literal-pathspecs");
    strings_add_list(arena, &args,
                     LIST("status", "--porcelain=v2", "-z", "--no-renames", "--ignore-submodules=none"));
    strings_add(arena, &args,
                scope == STATUS_TRACKED     ? "-uno"
                : scope == STATUS_UNTRACKED ? "-uall"
                                            : "-unormal");
    strings_add_list(arena, &args, scope == STATUS_ALL ? LIST("--ignored=matching", "--") : LIST("--"));
    if (scope != STATUS_ALL || pathspecs.count <= MAX_LITERAL_PATHSPECS)
        strings_add_list(arena, &args, pathspecs.items);
    struct process git = git_process(arena, folder, args.items);
    git.timeout_ms = STATUS_TIMEOUT_MS;
    status.known = status.root && git_finish(arena, &git, &output, NULL);
    for (struct str record; status.known && str_next(&output, '\0', &record);)
        if (record.len && is_one_of(*record.ptr, "1u?!"))
            add_record(&status, record);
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
