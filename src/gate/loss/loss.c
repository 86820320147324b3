#include "gate/loss/loss.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"
#include "base/git.h"
#include "base/glob.h"
#include "base/path.h"
#include "gate/loss/ownership.h"
#include "gate/paths.h"

/* Up to this much of what git has is copied too, so that undo is exact; beyond, git supplies it. */
#define MAX_CLEAN_FILES 500
#define MAX_CLEAN_BYTES (4 * (int64_t)MIB)
#define MAX_MOVED_BYTES (16 * (int64_t)MIB)
#define MAX_TEMP_ENTRIES 100000

struct survey {
    struct arena *arena;
    const struct places *places;
    struct effects *effects;
    struct saving *saving;
    struct ownership ownership;
    struct map statuses; /* by repository root */
    struct map listed;   /* paths already in `saving` */
    struct map moved;    /* paths that the command has taken elsewhere by now */
    size_t clean_files, temp_entries;
};

/* The access being judged, and the repository that the walk is in. */
struct walk {
    struct survey *survey;
    enum access_kind fate;
    size_t command;
    enum zone zone;
    const struct git_status *status;
    const char *rule; /* if set, all that follows is already reported, or with "" may go */
};

static bool is_full(const struct survey *survey)
{
    return survey->saving->files.count > SAVING_MAX_FILES;
}

static void lose(const struct walk *walk, const char *rule, const char *path, const char *why)
{
    struct survey *survey = walk->survey;
    const char *detail = format(survey->arena, "%s (%s)", place_name(survey->places, path), why);
    VEC_PUSH(survey->arena, &survey->effects->findings,
             (struct gate_finding){ .rule = rule, .detail = detail, .command = walk->command, .path = path });
}

static void save(const struct walk *walk, const char *path, const struct stat *info, bool sole)
{
    struct survey *survey = walk->survey;
    struct map_entry *listed = map_entry(&survey->listed, str_of(path));
    if (!listed->value) {
        listed->value = ARENA_NEW(survey->arena, size_t);
        *(size_t *)listed->value = survey->saving->files.count;
        VEC_PUSH(survey->arena, &survey->saving->files, (struct saved_file){ path, walk->fate, sole });
        survey->saving->bytes += S_ISREG(info->st_mode) ? info->st_size : 0;
    }
    /* `rm f && echo > f` leaves a file where it deleted one. */
    struct saved_file *file = &survey->saving->files.items[*(size_t *)listed->value];
    if (file->fate != walk->fate)
        file->fate = MAX(file->fate, walk->fate) >= ACCESS_OVERWRITE ? ACCESS_OVERWRITE : ACCESS_EDIT;
}

static void leave_to_git(const struct walk *walk, const char *path)
{
    VEC_PUSH(walk->survey->arena, &walk->survey->saving->trees,
             (struct saved_tree){ walk->status->root, path });
}

/* Asks about every target in this repository at once. */
static const struct git_status *status_for(struct survey *survey, const char *root)
{
    struct git_status *status = map_get(&survey->statuses, str_of(root));
    if (status)
        return status;
    struct strings pathspecs = { 0 };
    bool whole = false;
    VEC_EACH (access, &survey->effects->accesses) {
        if (access->kind >= ACCESS_OVERWRITE && path_within(root, access->path))
            whole = true;
        else if (access->kind >= ACCESS_OVERWRITE && path_within(access->path, root))
            strings_add(survey->arena, &pathspecs, path_below(access->path, root));
    }
    status = ARENA_NEW(survey->arena, struct git_status);
    *status = status_read(survey->arena, root, whole ? (struct strings){ 0 } : pathspecs, STATUS_ALL);
    return map_entry(&survey->statuses, str_of(root))->value = status;
}

static bool is_compiled(const char *path, const struct stat *info)
{
    char magic[4] = { 0 };
    AUTO(fd_close)
    int fd = S_ISREG(info->st_mode) && (info->st_mode & S_IXUSR) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    return fd >= 0 && read(fd, magic, sizeof magic) == sizeof magic &&
           (!memcmp(magic, "\177ELF", 4) || !memcmp(magic, "\xcf\xfa\xed\xfe", 4));
}

static const char *name_in_project(const struct walk *walk, const char *path)
{
    const char *name = path_below(path, walk->status ? walk->status->root : walk->survey->places->project);
    return name ? name : path_name(path);
}

static bool is_regenerable(const struct walk *walk, const char *path, const struct stat *info,
                           enum file_state state)
{
    const char *name = name_in_project(walk, path);
    if (state == FILE_CLEAN || state == FILE_MODIFIED)
        return false;
    if (is_build_product(name))
        return true;
    if (walk->zone != ZONE_PROJECT)
        return false;
    LIST_EACH (marker,
               S_ISDIR(info->st_mode) && *name ? LIST("CACHEDIR.TAG", "CMakeCache.txt", "pyvenv.cfg") : NULL)
        if (file_exists(path_join(walk->survey->arena, path, marker)) &&
            !path_within(walk->survey->places->project, path))
            return true;
    return is_compiled(path, info) ||
           (state == FILE_IGNORED && may_be_build_product(name) && !is_secret_path(path));
}

/* With no ignore rule to confirm it, only the plainest names pass, and what they hold is still saved. */
static bool looks_built(const struct walk *walk, const char *path)
{
    struct str rest = str_of(name_in_project(walk, path)), top = { 0 };
    str_next(&rest, '/', &top);
    const char *folder = str_dup(walk->survey->arena, top);
    if (walk->zone != ZONE_PROJECT || among(path_extension(path), ".log .tmp"))
        return walk->zone == ZONE_PROJECT;
    return among(folder, "build dist target coverage") &&
           (!walk->status ||
            status_of(walk->status, path_join(walk->survey->arena, walk->status->root, folder)).state ==
                FILE_UNTRACKED);
}

/* Claude Code rewrites its notes whole, from one session to the next. They are still saved. */
static bool is_agents_note(const struct walk *walk, const char *path)
{
    const char *name = path_below(path, walk->survey->places->home);
    return name && walk->fate == ACCESS_OVERWRITE &&
           glob_match_any(LIST(".claude/projects/*/memory/**.md", ".claude/plans/*.md"), name);
}

static const char *why_unsaved(const struct git_status *status, struct status_entry entry)
{
    static const char *const states[] = { "committed", "modified", "untracked", "ignored by git" };
    if (!status || !status->known)
        return status && status->failure ? status->failure : "not in git";
    return entry.hidden ? "its changes are hidden from git" : states[entry.state];
}

static void judge_file(const struct walk *walk, const char *path, const struct stat *info,
                       struct status_entry entry)
{
    struct survey *survey = walk->survey;
    bool clean = entry.state == FILE_CLEAN && walk->zone == ZONE_PROJECT;
    if (clean && (survey->clean_files++ >= MAX_CLEAN_FILES || info->st_size > MAX_CLEAN_BYTES)) {
        leave_to_git(walk, path);
        return;
    }
    save(walk, path, info, !clean);
    bool empty = walk->fate == ACCESS_OVERWRITE && !info->st_size;
    if (clean || empty || walk->rule || is_agents_note(walk, path) ||
        (entry.state == FILE_UNTRACKED && looks_built(walk, path)) ||
        is_own_file(&survey->ownership, path, info, &entry))
        return;
    if (walk->zone == ZONE_PROJECT)
        lose(walk, "loss.unsaved", path, why_unsaved(walk->status, entry));
    else
        lose(walk, "loss.outside", path, "outside the project");
}

/* Counts down, and stops at zero. */
static void count_tree(struct arena *arena, const char *path, size_t *budget)
{
    AUTO(dir_close) DIR *dir = opendir(path);
    for (struct dirent *entry; *budget && dir && (entry = folder_next(dir));) {
        --*budget;
        if (entry->d_type == DT_DIR && !is_build_product(entry->d_name))
            count_tree(arena, path_join(arena, path, entry->d_name), budget);
    }
}

static bool is_small_tree(struct arena *arena, const char *path, size_t budget)
{
    count_tree(arena, path, &budget);
    return budget > 0;
}

static void visit(struct walk walk, const char *path);

static void visit_children(const struct walk *walk, const char *path)
{
    struct strings names = { 0 };
    if (!folder_list(walk->survey->arena, path, &names, NULL) && !walk->rule)
        lose(walk, walk->zone == ZONE_PROJECT ? "loss.unsaved" : "loss.outside", path,
             "a folder that cannot be read");
    LIST_EACH (name, names.items) {
        const char *child = path_join(walk->survey->arena, path, name);
        if (!map_find(&walk->survey->moved, str_of(child)))
            visit(*walk, child);
    }
}

/* In a large tracked folder, only what git lists can be lost. */
static void visit_listed(const struct walk *walk, const char *path)
{
    struct arena *arena = walk->survey->arena;
    leave_to_git(walk, path);
    if (equal(path, walk->status->root))
        visit(*walk, path_join(arena, path, ".git"));
    VEC_EACH (entry, &walk->status->entries.entries) {
        const char *listed = path_normal(arena, walk->status->root, str_dup(arena, entry->key));
        if (path_within(listed, path) && !equal(listed, path))
            visit(*walk, listed);
    }
}

/* Where .git is a file, as in a linked work tree, the branches are kept elsewhere. */
static bool has_unshared_commits(struct arena *arena, const char *root)
{
    struct str commit;
    bool linked = is_file(path_join(arena, root, ".git"));
    return !git_run(arena, root,
                    LIST("rev-list", "-1", linked ? "HEAD" : "--all", "--not", "--remotes", "--tags",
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
    bool ours = path_within(survey->places->project, root);
    if (!is_history || is_born_in_session(&survey->ownership, path_join(survey->arena, root, ".git")))
        walk.rule = "";
    else if (!ours && walk.zone == ZONE_PROJECT && !has_unshared_commits(survey->arena, root))
        return;
    else
        lose(&walk, walk.rule = "loss.history", path, "a repository's history");
    walk.status = NULL;
    visit(walk, path);
}

/* Temp files may go, but a project that lies among them is still a project. */
static void visit_scratch(struct walk walk, const char *path)
{
    struct survey *survey = walk.survey;
    AUTO(dir_close)
    DIR *dir = walk.zone == ZONE_TEMP || path_within(survey->places->project, path) ? opendir(path) : NULL;
    for (struct dirent *entry;
         dir && (entry = folder_next(dir)) && survey->temp_entries++ < MAX_TEMP_ENTRIES;)
        if ((entry->d_type == DT_DIR || entry->d_type == DT_UNKNOWN) && !is_build_product(entry->d_name))
            visit(walk, path_join(survey->arena, path, entry->d_name));
}

static void enter_repository(struct walk *walk, const char *root)
{
    struct survey *survey = walk->survey;
    if (walk->zone == ZONE_TEMP && !is_temp_folder(root) &&
        !is_born_in_session(&survey->ownership, path_join(survey->arena, root, ".git")))
        walk->zone = ZONE_PROJECT;
    if (walk->zone == ZONE_PROJECT)
        walk->status = status_for(survey, root);
}

static void visit(struct walk walk, const char *path)
{
    struct survey *survey = walk.survey;
    struct stat info;
    if (is_full(survey) || lstat(path, &info) != 0 ||
        !(S_ISREG(info.st_mode) || S_ISDIR(info.st_mode) || S_ISLNK(info.st_mode)))
        return;
    const char *git_data = walk.rule ? NULL : strstr(format(survey->arena, "%s/", path), "/.git/");
    if (S_ISDIR(info.st_mode) &&
        zone_of(survey->places, path) != zone_of(survey->places, path_parent(survey->arena, path)))
        walk.zone = zone_of(survey->places, path);
    if (git_data && walk.zone <= ZONE_PROJECT) {
        const char *inner = path + MIN(strlen(path), strlen(path) + 1 - strlen(git_data) + strlen("/.git/"));
        visit_git_data(walk, path,
                       str_dup(survey->arena, (struct str){ path, strlen(path) + 1 - strlen(git_data) }),
                       inner);
        return;
    }
    struct status_entry entry = status_of(walk.status, path);
    if (!walk.rule && walk.zone <= ZONE_PROJECT && is_regenerable(&walk, path, &info, entry.state))
        return;
    if (!walk.rule && S_ISDIR(info.st_mode) && file_exists(path_join(survey->arena, path, ".git"))) {
        enter_repository(&walk, path);
        entry = status_of(walk.status, path);
    }
    if (walk.zone > ZONE_PROJECT) {
        visit_scratch(walk, path);
    } else if (!S_ISDIR(info.st_mode)) {
        judge_file(&walk, path, &info, entry);
    } else if (entry.state == FILE_CLEAN &&
               !is_small_tree(survey->arena, path,
                              MAX_CLEAN_FILES - MIN(survey->clean_files, MAX_CLEAN_FILES))) {
        visit_listed(&walk, path);
    } else {
        save(&walk, path, &info, false);
        visit_children(&walk, path);
    }
}

static void judge_destruction(struct survey *survey, const struct access *access)
{
    struct arena *arena = survey->arena;
    struct walk walk = { .survey = survey,
                         .fate = access->kind,
                         .command = access->command,
                         .zone = zone_of(survey->places, access->path) };
    struct stat info;
    if (lstat(access->path, &info) != 0 ||
        (S_ISDIR(info.st_mode) && (!access->recursive || is_vital_folder(access->path))))
        return;
    const char *root = git_root(arena, path_parent(arena, access->path));
    bool in_git_data = strstr(access->path, "/.git/") || ends_with(access->path, "/.git");
    bool owns_zone = root && (walk.zone == ZONE_PROJECT ||
                              (walk.zone == ZONE_TEMP && zone_of(survey->places, root) == ZONE_TEMP));
    if (owns_zone && in_git_data)
        walk.zone =
            walk.zone == ZONE_TEMP && is_born_in_session(&survey->ownership, path_join(arena, root, ".git"))
                ? ZONE_TEMP
                : ZONE_PROJECT;
    else if (owns_zone)
        enter_repository(&walk, root);
    visit(walk, access->path);
}

static void save_tree(const struct walk *walk, const char *path, int64_t max_bytes)
{
    struct stat info;
    struct strings names = { 0 };
    if (lstat(path, &info) != 0 || is_build_product(path_name(path)) ||
        walk->survey->saving->bytes + info.st_size > max_bytes)
        return;
    if (S_ISREG(info.st_mode) || S_ISLNK(info.st_mode) || S_ISDIR(info.st_mode))
        save(walk, path, &info, !S_ISDIR(info.st_mode));
    LIST_EACH (name, S_ISDIR(info.st_mode) && folder_list(walk->survey->arena, path, &names, NULL)
                         ? names.items
                         : NULL)
        save_tree(walk, path_join(walk->survey->arena, path, name), max_bytes);
}

/* Edits and moves destroy nothing, so they are saved where that is cheap, and git is not asked. */
static void save_change(struct survey *survey, const struct access *access)
{
    struct walk walk = { survey, access->kind, access->command };
    bool moves = access->kind == ACCESS_MOVE;
    if (zone_of(survey->places, access->path) > ZONE_PROJECT || ends_with(access->path, ".log") ||
        is_full(survey))
        return;
    if (moves ? is_small_tree(survey->arena, access->path, MAX_CLEAN_FILES) : is_file(access->path))
        save_tree(&walk, access->path,
                  moves ? MIN(MAX_MOVED_BYTES, survey->saving->max_bytes) : survey->saving->max_bytes);
}

/* An untracked file is in the way of a checkout only if the commit has one of that name. */
static struct map paths_in_commit(struct arena *arena, const struct git_status *status, const char *commit)
{
    struct map paths = { arena };
    struct strings args = { 0 };
    struct str output = { 0 };
    strings_add_list(
        arena, &args,
        LIST("--literal-pathspecs", "ls-tree", "-rz", "--name-only", "--end-of-options", commit, "--"));
    size_t fixed = args.count;
    VEC_EACH (entry, &status->entries.entries)
        if (((const struct status_entry *)entry->value)->state == FILE_UNTRACKED)
            strings_add(arena, &args, str_dup(arena, entry->key));
    if (args.count > fixed + MAX_CLEAN_FILES)
        args.items[fixed] = NULL;
    if (args.count > fixed && git_run(arena, status->root, args.items, &output, NULL))
        for (struct str name; str_next(&output, '\0', &name);)
            map_add(&paths, name);
    return paths;
}

static bool reaches_submodules(struct arena *arena, const struct discard *discard)
{
    return discard->recurses ||
           equal(git_value(arena, discard->folder, LIST("config", "--bool", "submodule.recurse")), "true");
}

static void judge_discard(struct survey *survey, const struct discard *discard)
{
    struct arena *arena = survey->arena;
    bool brings_files = discard->source && !among(discard->source, "HEAD @");
    struct git_status status =
        status_read(arena, discard->folder, discard->pathspecs,
                    brings_files || discard->with_untracked ? STATUS_UNTRACKED : STATUS_TRACKED);
    struct walk walk = { .survey = survey,
                         .fate = ACCESS_OVERWRITE,
                         .command = discard->command,
                         .zone = ZONE_PROJECT,
                         .status = &status,
                         .rule = discard->kept ? "" : NULL };
    if (!status.root || !is_folder(discard->folder) ||
        (zone_of(survey->places, status.root) == ZONE_TEMP &&
         is_born_in_session(&survey->ownership, path_join(arena, status.root, ".git"))))
        return;
    if (!status.known)
        effects_find(survey->effects, "shell.unknown-target", status.failure, discard->command);
    struct map incoming =
        brings_files ? paths_in_commit(arena, &status, discard->source) : (struct map){ arena };
    VEC_EACH (listed, &status.entries.entries) {
        const struct status_entry *entry = listed->value;
        const char *path = path_normal(arena, status.root, str_dup(arena, listed->key));
        struct stat info;
        if (entry->head_blob && !link_target(arena, path) && file_exists(path_join(arena, path, ".git")) &&
            reaches_submodules(arena, discard))
            judge_discard(survey, &(struct discard){ path, .source = "HEAD", .recurses = true,
                                                     .command = discard->command });
        if ((entry->state == FILE_UNTRACKED && !discard->with_untracked &&
             !map_find(&incoming, listed->key)) ||
            (entry->staged_only && !discard->source) || lstat(path, &info) != 0 || S_ISDIR(info.st_mode) ||
            is_full(survey))
            continue;
        effects_access(
            survey->effects,
            (struct access){ .kind = ACCESS_OVERWRITE, .path = path, .command = discard->command });
        judge_file(&walk, path, &info, *entry);
    }
}

void find_losses(const struct places *places, const char *session, struct effects *effects,
                 struct saving *saving)
{
    struct arena *arena = places->arena;
    struct survey survey = { .arena = arena,
                             .places = places,
                             .effects = effects,
                             .saving = saving,
                             .ownership = { arena, session },
                             .statuses = { arena },
                             .listed = { arena },
                             .moved = { arena } };
    VEC_EACH (access, &effects->accesses)
        if (access->kind >= ACCESS_OVERWRITE)
            judge_destruction(&survey, access);
        else if (access->kind == ACCESS_MOVE)
            map_add(&survey.moved, str_of(access->path));
    for (size_t i = 0, count = effects->discards.count; i < count; i++)
        judge_discard(&survey, &effects->discards.items[i]);
    VEC_EACH (ref, &effects->lost_refs) {
        effects_find(effects, "loss.history", ref->label, ref->command);
        VEC_PUSH(arena, &saving->refs, *ref);
    }
    saving->destructive = saving->files.count || saving->trees.count || saving->refs.count;
    if (is_full(&survey) || saving->bytes > saving->max_bytes)
        effects_find(effects, "loss.too-large", saving_size_text(arena, saving), NO_COMMAND);
    VEC_EACH (access, &effects->accesses)
        if (access->kind == ACCESS_EDIT || access->kind == ACCESS_MOVE)
            save_change(&survey, access);
}
