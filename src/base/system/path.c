#include "base/system/path.h"

#include <limits.h>
#include <unistd.h>

#include "base/buf.h"
#include "base/system/file.h"
#include "base/system/spelling.h"

char *path_join(struct arena *arena, const char *folder, const char *name)
{
    struct buf path = { arena };
    if (*name != '/' && *folder) {
        buf_puts(&path, folder);
        if (*name && !ends_with(folder, "/"))
            buf_putc(&path, '/');
    }
    buf_puts(&path, name);
    return buf_cstr(&path);
}

char *path_parent(struct arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/');
    return str_dup(arena, slash ? (struct str){ path, MAX((size_t)(slash - path), 1) } : STR("."));
}

char *path_trim_slashes(struct arena *arena, const char *path)
{
    struct str bare = str_of(path);
    while (bare.len > 1 && str_ends(bare, STR("/")))
        bare.len--;
    return str_dup(arena, bare);
}

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_extension(const char *path)
{
    const char *name = path_name(path), *dot = strrchr(name, '.');
    return dot && dot != name ? dot : "";
}

static void drop_segment(struct buf *path)
{
    while (path->len && path->ptr[--path->len] != '/')
        ;
}

/* Each caller compares paths by bytes, so a name gets the spelling that its folder has for it. */
static void respell_segment(struct buf *path)
{
    /* Paths mostly share their folders with the one before, and those need no second look. */
    static _Thread_local char checked_folder[PATH_MAX];
    if (path_within(checked_folder, buf_cstr(path)))
        return;
    const char *stored = spelling_as_stored(path->arena, buf_cstr(path));
    size_t folder_len = (size_t)(path_name(path->ptr) - path->ptr);
    if (strncmp(checked_folder, path->ptr, folder_len) != 0)
        snprintf(checked_folder, sizeof checked_folder, "%.*s", (int)folder_len, path->ptr);
    if (stored) {
        path->len = folder_len;
        buf_puts(path, stored);
    }
}

/* On macOS most of the top folders are on a second volume, and have another path there that is no link. */
static void leave_data_volume(struct buf *path)
{
    const char *below = path_below(buf_cstr(path), "/System/Volumes/Data");
    struct stat there, here;
    if (!below || !*below || lstat(path->ptr, &there) != 0 || lstat(below - 1, &here) != 0 ||
        there.st_dev != here.st_dev || there.st_ino != here.st_ino)
        return;
    path->len = strlen(below - 1);
    memmove(path->ptr, below - 1, path->len + 1);
}

enum following { FOLLOW_NONE, FOLLOW_PARENTS, FOLLOW_ALL };

static char *walk(struct arena *arena, const char *base, const char *path, enum following following)
{
    char working[PATH_MAX];
    if (*path != '/' && base)
        path = path_join(arena, base, path);
    if (*path != '/')
        path = path_join(arena, getcwd(working, sizeof working) ? working : "/", path);

    struct buf out = { arena };
    int links = 0;
    for (struct str rest = str_of(path), segment; str_next(&rest, '/', &segment);) {
        if (str_eq(segment, STR("..")))
            drop_segment(&out);
        if (!segment.len || str_eq(segment, STR(".")) || str_eq(segment, STR("..")))
            continue;
        buf_putc(&out, '/');
        buf_add(&out, segment);
        if (following == FOLLOW_NONE || out.len >= PATH_MAX)
            continue;
        respell_segment(&out);
        leave_data_volume(&out);
        bool last = segment.ptr[segment.len] == '\0';
        bool follows = following == FOLLOW_ALL || !last;
        const char *target = follows && links < PATH_MAX_LINKS ? link_target(arena, buf_cstr(&out)) : NULL;
        if (!target)
            continue;
        links++;
        drop_segment(&out);
        out.len = *target == '/' ? 0 : out.len;
        rest = str_of(format(arena, "%s/%.*s", target, STR_ARG(rest)));
    }
    if (!out.len)
        buf_putc(&out, '/');
    return buf_cstr(&out);
}

char *path_normal(struct arena *arena, const char *base, const char *path)
{
    return walk(arena, base, path, FOLLOW_NONE);
}

char *path_resolve(struct arena *arena, const char *base, const char *path)
{
    return walk(arena, base, path, FOLLOW_ALL);
}

char *path_resolve_parent(struct arena *arena, const char *base, const char *path)
{
    return walk(arena, base, path, FOLLOW_PARENTS);
}

char *path_as_stored(struct arena *arena, const char *path)
{
    struct buf stored = { arena };
    buf_puts(&stored, path);
    respell_segment(&stored);
    leave_data_volume(&stored);
    return buf_cstr(&stored);
}

const char *path_below(const char *path, const char *folder)
{
    if (!folder || !starts_with(path, folder))
        return NULL;
    const char *rest = path + strlen(folder);
    return *rest == '/' ? rest + 1 : !*rest || equal(folder, "/") ? rest : NULL;
}

const char *path_find_upward(struct arena *arena, const char *start, const char *const *names)
{
    /* Nothing can be opened by a longer name, and each step would copy it. */
    if (strlen(start) >= PATH_MAX)
        start = path_parent(arena, str_dup(arena, (struct str){ start, PATH_MAX }));
    for (const char *folder = start;; folder = path_parent(arena, folder)) {
        LIST_EACH (name, names)
            if (file_exists(path_join(arena, folder, name)))
                return folder;
        if (*folder != '/' || !folder[1])
            return NULL;
    }
}

const char *path_find_program(struct arena *arena, const char *name)
{
    for (struct str rest = str_of(getenv("PATH")), folder; str_next(&rest, ':', &folder);) {
        const char *path = path_join(arena, str_dup(arena, folder), name);
        if (*path == '/' && is_file(path) && access(path, X_OK) == 0)
            return path;
    }
    return NULL;
}
