/* What a call was foreseen to do to any given path. */
#pragma once

#include "base/map.h"
#include "snapshot/store/journal.h"

/* The paths by name, for foresight_of. */
struct map foresight_map(struct arena *arena, const struct named_paths *named);

/* The gravest that applies to the path itself, or to a folder that goes with all that it holds. */
enum foresight foresight_of(const struct map *named, const char *path);
