/* What builds make, as far as names and markers tell. Paths are relative to the project. */
#pragma once

#include <sys/stat.h>

#include "base/str.h"

/* A tool is sure to fetch or build the folder again, so snapshots leave it out. `path` is absolute. */
bool product_is_rebuilt_folder(struct arena *arena, const char *path);

/* The name says that a tool makes it: node_modules, *.pyc. Any segment counts. */
bool product_is_certain(const char *path);
/* The name suggests that, if git ignores it too: build, dist, *.log. It is only a guess. */
bool product_is_likely(const char *path);
/* The file lies among products, but is named like someone's own: logs/results.csv, tmp/plan.md, build/app.db.
 */
bool product_is_stray(const char *path);
/* The file comes with a fetched package, or is a sample for tests. */
bool product_is_borrowed(const char *path);
/* A secret or a database, which is no product wherever it lies. */
bool product_is_never(const char *path);

/* What Telos renders inside a project, as .gitignore spells it. None of it is ever a change. */
extern const char *const product_runtime_entries[];
/* The path is relative to the project. */
bool product_is_runtime_path(const char *path);
/* Whether the file, of which `info` is the stat, is a compiled program. */
bool product_is_compiled(const char *path, const struct stat *info);
