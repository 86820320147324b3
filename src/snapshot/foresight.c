#include "snapshot/foresight.h"

static enum foresight graver(enum foresight a, enum foresight b)
{
    if (a == FORESEEN_LOSS || b == FORESEEN_LOSS)
        return FORESEEN_LOSS;
    if (a == FORESEEN_EDIT || b == FORESEEN_EDIT)
        return FORESEEN_EDIT;
    return a ? a : b;
}

struct map foresight_map(struct arena *arena, const struct named_paths *named)
{
    struct map by_path = { arena };
    VEC_EACH (path, named) {
        struct map_entry *slot = map_entry(&by_path, str_of(path->path));
        if (!slot->value)
            slot->value = ARENA_NEW(arena, struct named_path);
        struct named_path *merged = slot->value;
        merged->foresight = graver(merged->foresight, path->foresight);
        merged->recursive = merged->recursive || path->recursive;
    }
    return by_path;
}

enum foresight foresight_of(const struct map *named, const char *path)
{
    enum foresight gravest = FORESEEN_NOTHING;
    struct str whole = str_of(path);
    for (struct str part = whole; named->entries.count && part.len > 1;
         part.len = str_after_last(part, '/') - 1) {
        const struct named_path *found = map_get(named, part);
        if (found && (found->recursive || part.len == whole.len))
            gravest = graver(gravest, found->foresight);
    }
    return gravest;
}
