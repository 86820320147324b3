/* Where a path lies. Paths are absolute and resolved. */
#pragma once

#include "base/str.h"

enum zone { ZONE_OUTSIDE, ZONE_PROJECT, ZONE_TEMP, ZONE_CACHE };

struct zone_root {
    const char *path;
    enum zone zone;
};

struct zones {
    struct arena *arena;
    const char *home, *project;
    VEC(struct zone_root) roots;
};

struct zones zones_find(struct arena *arena, const char *project);
/* The innermost root decides, so a project or a home inside a temp folder stays what it is. */
enum zone zone_of(const struct zones *zones, const char *path);
/* Relative to the project, or with ~ for home. */
const char *zones_name(const struct zones *zones, const char *path);

/* Build caches and package stores, relative to home. */
extern const char *const home_caches[];
