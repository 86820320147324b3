#include "gate/places.h"

#include "base/dirs.h"
#include "base/path.h"

const char *const home_caches[] = {
    ".cache",
    "Library/Caches",
    ".npm",
    ".yarn/cache",
    ".local/share/pnpm/store",
    ".bun/install/cache",
    ".cargo/registry",
    ".cargo/git",
    "go/pkg",
    ".m2/repository",
    ".gradle/caches",
    ".gradle/daemon",
    ".ivy2/cache",
    ".nuget/packages",
    ".ccache",
    ".pub-cache",
    ".composer/cache",
    "Library/Developer/Xcode/DerivedData",
    NULL,
};

static const char *resolved(struct arena *arena, const char *path)
{
    return path ? path_resolve(arena, NULL, path) : NULL;
}

static void add_root(struct places *places, const char *path, enum zone zone)
{
    if (path)
        VEC_PUSH(places->arena, &places->roots, (struct zone_root){ path, zone });
}

struct places places_find(struct arena *arena, const char *project)
{
    struct places places = { arena, resolved(arena, home_dir()), project };
    /* Of two equal roots the first wins: working in home or in /tmp does not make that a project. */
    add_root(&places, "/", ZONE_OUTSIDE);
    add_root(&places, places.home, ZONE_OUTSIDE);
    LIST_EACH (temp, LIST("/tmp", "/var/tmp", "/dev/shm", "/private/tmp", "/private/var/folders"))
        add_root(&places, temp, ZONE_TEMP);
    add_root(&places, project, ZONE_PROJECT);
    add_root(&places, resolved(arena, env_value("TMPDIR")), ZONE_TEMP);
    add_root(&places, resolved(arena, env_value("XDG_CACHE_HOME")), ZONE_CACHE);
    LIST_EACH (cache, LIST("/var/cache", "/var/lib/apt/lists"))
        add_root(&places, cache, ZONE_CACHE);
    LIST_EACH (cache, places.home ? home_caches : NULL)
        add_root(&places, path_join(arena, places.home, cache), ZONE_CACHE);
    return places;
}

enum zone zone_of(const struct places *places, const char *path)
{
    const struct zone_root *innermost = NULL;
    VEC_EACH (root, &places->roots)
        if (path_within(path, root->path) && (!innermost || strlen(root->path) > strlen(innermost->path)))
            innermost = root;
    return innermost ? innermost->zone : ZONE_OUTSIDE;
}

const char *place_name(const struct places *places, const char *path)
{
    const char *in_project = zone_of(places, path) == ZONE_PROJECT ? path_below(path, places->project) : NULL;
    const char *in_home = path_below(path, places->home);
    if (in_project && *in_project)
        return in_project;
    return in_home && *in_home ? path_join(places->arena, "~", in_home) : path;
}
