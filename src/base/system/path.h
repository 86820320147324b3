/* Paths. Only path_resolve and the functions after it look at the disk. */
#pragma once

#include "base/str.h"

#define PATH_MAX_LINKS 40 /* as in Linux, where more is ELOOP */

/* `name` under `folder`, or `name` itself if it is absolute. */
char *path_join(struct arena *arena, const char *folder, const char *name);
char *path_parent(struct arena *arena, const char *path);
/* Without the slashes at its end, unless it is the root. */
char *path_trim_slashes(struct arena *arena, const char *path);
/* The last segment, borrowed. */
const char *path_name(const char *path);
/* From the last dot of the name, or "" if there is none after its first character. */
const char *path_extension(const char *path);

/* An absolute path without ".", ".." or doubled slashes. A NULL base is the working folder. */
char *path_normal(struct arena *arena, const char *base, const char *path);

/* Both are normal. The part of path below folder: "" for the folder itself, NULL if it lies outside. */
const char *path_below(const char *path, const char *folder);

static inline bool path_within(const char *path, const char *folder)
{
    return path_below(path, folder) != NULL;
}

/* What the kernel would reach: links are followed and names spelled as stored, as far as the path exists. The
 * rest is kept. */
char *path_resolve(struct arena *arena, const char *base, const char *path);
/* The same, but a link in the last segment is itself the answer, as it is for unlink and rename. */
char *path_resolve_parent(struct arena *arena, const char *base, const char *path);
/* The same for a path whose folder is resolved already. */
char *path_as_stored(struct arena *arena, const char *path);

/* The nearest folder, from `start` upward, that holds one of the names. NULL if none does. */
const char *path_find_upward(struct arena *arena, const char *start, const char *const *names);
/* A program on PATH, or NULL. */
const char *path_find_program(struct arena *arena, const char *name);
