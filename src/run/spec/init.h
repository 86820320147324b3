/* Keeping what Telos renders out of git. */
#pragma once

#include "base/str.h"

/* The runtime entries that .gitignore lacks, and the runtime files that git tracks. */
struct strings runtime_unignored(struct arena *arena, const char *root);
struct strings runtime_tracked(struct arena *arena, const char *root);
