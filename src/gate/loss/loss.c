#include "gate/loss/loss.h"

#include "base/file.h"
#include "base/path.h"
#include "gate/loss/survey.h"
#include "gate/paths.h"

#define MAX_MOVED_BYTES (16 * (int64_t)MIB)

static void save_tree(const struct walk *walk, const char *path, int64_t max_bytes)
{
    struct stat info;
    struct strings names = { 0 };
    if (lstat(path, &info) != 0 || is_build_product(path_name(path)) ||
        walk->survey->saving->bytes + info.st_size > max_bytes)
        return;
    if (S_ISREG(info.st_mode) || S_ISLNK(info.st_mode) || S_ISDIR(info.st_mode))
        walk_save(walk, path, &info, !S_ISDIR(info.st_mode));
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
        survey_is_full(survey))
        return;
    if (moves ? is_small_tree(survey->arena, access->path, MAX_CLEAN_FILES) : is_file(access->path))
        save_tree(&walk, access->path,
                  moves ? MIN(MAX_MOVED_BYTES, survey->saving->max_bytes) : survey->saving->max_bytes);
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
    if (survey_is_full(&survey) || saving->bytes > saving->max_bytes)
        effects_find(effects, "loss.too-large", saving_size_text(arena, saving), NO_COMMAND);
    VEC_EACH (access, &effects->accesses)
        if (access->kind == ACCESS_EDIT || access->kind == ACCESS_MOVE)
            save_change(&survey, access);
}
