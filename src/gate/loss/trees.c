/* Walks what a deletion or an overwrite would reach, through repositories and temp folders. */
#include "base/system/file.h"
#include "base/system/git.h"
#include "base/system/path.h"
#include "gate/loss/survey.h"
#include "secrets/paths.h"
#include "snapshot/products.h"
#include "snapshot/repository.h"

#define MAX_TEMP_ENTRIES 100000
#define MAX_PRODUCT_ENTRIES 20000
/* As deep as .venv/src/NAME, where pip keeps the checkouts that people edit. */
#define MAX_DEPTH_IN_REBUILT 2

/* Asks about every target in this repository at once. */
static const struct git_status *status_for(struct survey *survey, const char *root)
{
    struct git_status *status = map_get(&survey->statuses, str_of(root));
    if (status)
        return status;
    struct strings pathspecs = { 0 };
    bool whole = false;
    VEC_EACH (access, &survey->effects->accesses) {
        if (!survey_is_destroying(survey, access))
            continue;
        if (path_within(root, access->path))
            whole = true;
        else if (path_within(access->path, root))
            strings_add(survey->arena, &pathspecs, path_below(access->path, root));
    }
    status = ARENA_NEW(survey->arena, struct git_status);
    *status = status_read(survey->arena, root, whole ? (struct strings){ 0 } : pathspecs, STATUS_ALL);
    return map_entry(&survey->statuses, str_of(root))->value = status;
}

static void visit(struct walk walk, const char *path);

static bool is_repository(const struct survey *survey, const char *folder)
{
    return file_exists(path_join(survey->arena, folder, ".git"));
}

static void visit_children(const struct walk *walk, const char *path)
{
    struct strings names = { 0 };
    if (!folder_list(walk->survey->arena, path, &names, NULL) && !walk->is_settled)
        walk_lose(walk, walk->zone == ZONE_PROJECT ? "loss.unsaved" : "loss.outside", path,
                  "a folder that cannot be read");
    LIST_EACH (name, names.items) {
        const char *child = path_join(walk->survey->arena, path, name);
        if (!map_find(&walk->survey->moved, str_of(child)))
            visit(*walk, child);
    }
}

static bool was_moved_away(const struct survey *survey, const char *path, const char *top)
{
    for (; survey->moved.entries.count && !equal(path, top); path = path_parent(survey->arena, path))
        if (map_find(&survey->moved, str_of(path)))
            return true;
    return false;
}

/* In a tracked folder, only what git lists can be lost. */
static void visit_listed(const struct walk *walk, const char *path)
{
    struct arena *arena = walk->survey->arena;
    walk_destroy(walk, path, NULL);
    if (equal(path, walk->status->root))
        visit(*walk, path_join(arena, path, ".git"));
    VEC_EACH (entry, &walk->status->entries.entries) {
        const char *listed = path_normal(arena, walk->status->root, str_dup(arena, entry->key));
        if (path_within(listed, path) && !equal(listed, path) && !was_moved_away(walk->survey, listed, path))
            visit(*walk, listed);
    }
}

/*
 * Where .git is a file, as in a linked work tree, the branches are kept elsewhere. A tool checks out what it
 * has fetched without a branch.
 */
static bool has_unshared_commits(struct arena *arena, const char *root, bool is_fetched)
{
    const char *own = is_fetched ? "--branches" : "--all";
    struct str commit;
    bool linked = is_file(path_join(arena, root, ".git"));
    return !git_run(arena, root,
                    LIST("rev-list", "-1", linked ? "HEAD" : own, "--not", "--remotes", "--tags",
                         linked ? "--branches" : NULL),
                    &commit, NULL) ||
           commit.len;
}

/* `inner` is the path below .git. */
static void visit_git_data(struct walk walk, const char *path, const char *root, const char *inner)
{
    struct survey *survey = walk.survey;
    const char *top = str_dup(survey->arena, (struct str){ inner, strcspn(inner, "/") });
    bool is_history =
        (!*inner || among(top, "objects refs logs modules worktrees packed-refs HEAD config")) &&
        !ends_with(inner, ".lock");
    bool ours = path_within(survey->zones->project, root);
    bool is_temp = zone_of(survey->zones, root) == ZONE_TEMP;
    if (!is_history)
        return;
    if (equal(inner, "config") && walk_keeps_unsaved_lines(&walk, path, (struct status_entry){ 0 })) {
        walk.access->kind = ACCESS_EDIT;
        return;
    }
    walk_destroy(&walk, path, NULL);
    if (ownership_is_own_repository(&survey->ownership, root, is_temp) ||
        (!ours && walk.zone == ZONE_PROJECT && !has_unshared_commits(survey->arena, root, walk.is_fetched)))
        return;
    if (is_temp)
        survey_name(survey, walk.access->path, FORESEEN_LOSS, true);
    walk_lose(&walk, "loss.history", path, "a repository's history");
}

/* Temp files may go, but a project that lies among them is still a project. */
static void visit_scratch(struct walk walk, const char *path)
{
    struct survey *survey = walk.survey;
    AUTO(dir_close)
    DIR *dir = walk.zone == ZONE_TEMP || path_within(survey->zones->project, path) ? opendir(path) : NULL;
    for (struct dirent *entry;
         dir && (entry = folder_next(dir)) && survey->temp_entries++ < MAX_TEMP_ENTRIES;)
        if ((entry->d_type == DT_DIR || entry->d_type == DT_UNKNOWN) && !product_is_certain(entry->d_name))
            visit(walk, path_join(survey->arena, path, entry->d_name));
}

/* Looks through a tool's folder, level by level, for repositories and for files that people left there. */
static void visit_product(struct walk walk, const char *top, enum making making)
{
    struct survey *survey = walk.survey;
    struct strings level = { 0 };
    walk.is_fetched = true;
    strings_add(survey->arena, &level, top);
    for (int depth = 1; level.count && (making == MADE_BY_TOOL_MAYBE || depth <= MAX_DEPTH_IN_REBUILT);
         depth++) {
        struct strings next = { 0 };
        LIST_EACH (folder, level.items) {
            AUTO(dir_close) DIR *dir = survey->product_entries < MAX_PRODUCT_ENTRIES ? opendir(folder) : NULL;
            for (struct dirent *entry;
                 dir && (entry = folder_next(dir)) && survey->product_entries++ < MAX_PRODUCT_ENTRIES;) {
                const char *path = path_join(survey->arena, folder, entry->d_name);
                bool is_inner = entry->d_type == DT_DIR || (entry->d_type == DT_UNKNOWN && is_folder(path));
                if (map_find(&survey->moved, str_of(path)))
                    continue;
                if (is_inner ? is_repository(survey, path)
                             : making == MADE_BY_TOOL_MAYBE && walk_is_stray(&walk, path, depth))
                    visit(walk, path);
                else if (is_inner && !product_is_certain(entry->d_name) &&
                         (making == MADE_BY_TOOL_MAYBE || equal(entry->d_name, "src")))
                    strings_add(survey->arena, &next, path);
            }
        }
        level = next;
    }
}

/* A work tree that is linked to the project's repository is judged as the project is, wherever it lies. */
static bool is_linked_to_project(const struct survey *survey, const char *root)
{
    struct arena *arena = survey->arena;
    const char *theirs = is_file(path_join(arena, root, ".git")) ? git_folder_at(arena, root) : NULL;
    const char *ours = theirs ? git_folder_at(arena, survey->zones->project) : NULL;
    return ours && equal(git_common_folder(arena, ours), git_common_folder(arena, theirs));
}

static void enter_repository(struct walk *walk, const char *root)
{
    struct survey *survey = walk->survey;
    if (walk->zone == ZONE_TEMP && !is_temp_folder(root) &&
        !ownership_is_own_repository(&survey->ownership, root, true))
        walk->zone = ZONE_PROJECT;
    if (walk->zone == ZONE_OUTSIDE && is_linked_to_project(survey, root))
        walk->zone = ZONE_PROJECT;
    if (walk->zone == ZONE_PROJECT)
        walk->status = status_for(survey, root);
}

static void visit(struct walk walk, const char *path)
{
    struct survey *survey = walk.survey;
    struct stat info;
    if (survey_is_full(survey) || lstat(path, &info) != 0 ||
        !(S_ISREG(info.st_mode) || S_ISDIR(info.st_mode) || S_ISLNK(info.st_mode)))
        return;
    const char *git_data = strstr(format(survey->arena, "%s/", path), "/.git/");
    if (S_ISDIR(info.st_mode) &&
        zone_of(survey->zones, path) != zone_of(survey->zones, path_parent(survey->arena, path)))
        walk.zone = zone_of(survey->zones, path);
    if (git_data && walk.zone <= ZONE_PROJECT) {
        const char *inner = path + MIN(strlen(path), strlen(path) + 1 - strlen(git_data) + strlen("/.git/"));
        visit_git_data(walk, path,
                       str_dup(survey->arena, (struct str){ path, strlen(path) + 1 - strlen(git_data) }),
                       inner);
        return;
    }
    struct status_entry entry = status_of(walk.status, path);
    enum making making = MADE_BY_HAND;
    if (S_ISDIR(info.st_mode) && is_repository(survey, path)) {
        enter_repository(&walk, path);
        entry = status_of(walk.status, path);
    } else if (walk.zone <= ZONE_PROJECT) {
        making = walk_making(&walk, path, &info, entry.state);
    }
    if (making != MADE_BY_HAND) {
        if (S_ISDIR(info.st_mode) && walk.zone == ZONE_PROJECT)
            visit_product(walk, path, making);
    } else if (walk.zone > ZONE_PROJECT) {
        visit_scratch(walk, path);
    } else if (!S_ISDIR(info.st_mode)) {
        walk_judge_file(&walk, path, &info, entry);
    } else if (entry.state == FILE_CLEAN) {
        visit_listed(&walk, path);
    } else {
        walk_destroy(&walk, path, NULL);
        visit_children(&walk, path);
    }
}

/* Naming a folder names its files only if a session made the folder too. */
static bool is_named(struct survey *survey, const char *path, const struct stat *info)
{
    return ownership_is_spelled_out(survey->ownership.action, path_name(path)) &&
           (!S_ISDIR(info->st_mode) ||
            ownership_claim_on(&survey->ownership, path, info, NULL) != CLAIM_OWNER);
}

/* A file that the session made from nothing is its own whatever git says, so git need not be asked. */
static bool is_sessions_file(const struct walk *walk, const struct stat *info)
{
    const char *path = walk->access->path;
    return S_ISREG(info->st_mode) && walk->zone <= ZONE_PROJECT && !strstr(path, "/.git/") &&
           !product_is_certain(zones_name(walk->survey->zones, path)) &&
           ownership_is_made_by_session(&walk->survey->ownership, path, info);
}

void survey_destruction(struct survey *survey, struct access *access)
{
    struct arena *arena = survey->arena;
    struct walk walk = { survey, access, zone_of(survey->zones, access->path) };
    struct stat info;
    survey->moved = (struct map){ arena };
    LIST_EACH (path, access->spared.items)
        map_add(&survey->moved, str_of(path));
    if (lstat(access->path, &info) != 0 ||
        (S_ISDIR(info.st_mode) && (!access->recursive || is_vital_folder(access->path))))
        return;
    if (is_sessions_file(&walk, &info)) {
        walk_destroy(&walk, access->path, &info);
        return;
    }
    walk.is_named = walk.zone <= ZONE_PROJECT && is_named(survey, access->path, &info);
    const char *root = git_root(arena, path_parent(arena, access->path));
    bool in_git_data = strstr(access->path, "/.git/") || ends_with(access->path, "/.git");
    bool owns_zone = root && (walk.zone == ZONE_PROJECT ||
                              (walk.zone == ZONE_TEMP && zone_of(survey->zones, root) == ZONE_TEMP) ||
                              (walk.zone == ZONE_OUTSIDE && is_linked_to_project(survey, root)));
    if (owns_zone && !in_git_data)
        enter_repository(&walk, root);
    else if (owns_zone &&
             !(walk.zone == ZONE_TEMP && ownership_is_own_repository(&survey->ownership, root, true)))
        walk.zone = ZONE_PROJECT;
    visit(walk, access->path);
}
