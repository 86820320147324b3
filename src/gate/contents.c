#include "gate/contents.h"

#include "base/system/file.h"
#include "base/system/path.h"
#include "gate/searches.h"
#include "shell/programs/search.h"
#include "snapshot/products.h"

#define MAX_ENTRIES 50000 /* for one call */

/* Level by level. A rule about *.sql does not mean those that a package brings, so they are left out. */
static struct strings paths_below(struct arena *arena, const char *top, size_t *seen)
{
    struct strings paths = { 0 }, folders = { 0 };
    strings_add(arena, &folders, top);
    for (size_t next = 0; next < folders.count && *seen < MAX_ENTRIES; next++) {
        AUTO(dir_close) DIR *dir = opendir(folders.items[next]);
        for (struct dirent *entry; dir && (entry = folder_next(dir)) && (*seen)++ < MAX_ENTRIES;) {
            if (product_is_certain(entry->d_name) || equal(entry->d_name, ".git"))
                continue;
            const char *path = path_join(arena, folders.items[next], entry->d_name);
            strings_add(arena, &paths, path);
            if (entry->d_type == DT_DIR || (entry->d_type == DT_UNKNOWN && is_folder(path)))
                strings_add(arena, &folders, path);
        }
    }
    return paths;
}

static bool takes_folder(const struct access *access)
{
    struct stat info;
    bool reaches_in = access->recursive && (access->kind == ACCESS_DELETE || access->shown);
    return (access->kind == ACCESS_MOVE || reaches_in) && !product_is_certain(path_name(access->path)) &&
           lstat(access->path, &info) == 0 && S_ISDIR(info.st_mode);
}

/* `argv` is that of the command which takes the folder, and may be NULL. */
static void add_covered(struct effects *effects, const struct policy *policy, const char *project,
                        struct access folder, const char *const *argv, size_t *seen)
{
    bool reads = folder.kind == ACCESS_READ;
    struct strings paths = { 0 };
    VEC_EACH (rule, &policy->rules) {
        const char *const *globs = reads ? rule->reads : rule->paths;
        if (rule->decision == DECISION_ALLOW || !globs || !takes_folder(&folder) ||
            rule_globs_cover(globs, project, folder.path, !reads))
            continue;
        struct search search;
        bool is_search = reads && argv && search_of_command(effects->arena, argv, &search);
        if (!paths.count)
            paths = paths_below(effects->arena, folder.path, seen);
        LIST_EACH (path, paths.items) {
            if (!rule_globs_cover(globs, project, path, false) ||
                (is_search && !search_shows_file(&search, folder.path, path)))
                continue;
            VEC_PUSH(effects->arena, &effects->accesses,
                     (struct access){ folder.kind, path, .shown = folder.shown, .command = folder.command });
            break;
        }
    }
}

void contents_add_ruled(const struct policy *policy, const struct action *action, struct effects *effects)
{
    size_t seen = 0;
    for (size_t i = 0, count = effects->accesses.count; i < count; i++) {
        struct access folder = effects->accesses.items[i];
        add_covered(effects, policy, action->project, folder,
                    folder.command == NO_COMMAND ? NULL : effects->commands.items[folder.command].items,
                    &seen);
    }
    const char *const *search = search_as_command(effects->arena, action);
    if (!search)
        return;
    LIST_EACH (name, action->paths.count ? action->paths.items : LIST(".")) {
        struct access folder = { ACCESS_READ, path_resolve(effects->arena, action->cwd, name),
                                 .recursive = true, .shown = true, .command = NO_COMMAND };
        add_covered(effects, policy, action->project, folder, search, &seen);
    }
}
