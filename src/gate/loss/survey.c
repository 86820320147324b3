#include "gate/loss/survey.h"

bool survey_is_full(const struct survey *survey)
{
    return survey->saving->files.count > SAVING_MAX_FILES;
}

void walk_lose(const struct walk *walk, const char *rule, const char *path, const char *why)
{
    struct survey *survey = walk->survey;
    const char *detail = format(survey->arena, "%s (%s)", place_name(survey->places, path), why);
    VEC_PUSH(survey->arena, &survey->effects->findings,
             (struct gate_finding){ .rule = rule, .detail = detail, .command = walk->command, .path = path });
}

void walk_save(const struct walk *walk, const char *path, const struct stat *info, bool sole)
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

void walk_leave_to_git(const struct walk *walk, const char *path)
{
    VEC_PUSH(walk->survey->arena, &walk->survey->saving->trees,
             (struct saved_tree){ walk->status->root, path });
}
