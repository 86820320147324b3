/* The plugin of skills. Claude Code and Codex both load one that lies in their skills folder. */
#pragma once

#include "base/err.h"
#include "setup/install/targets.h"

enum plugin_goal { PLUGIN_PRESENT, PLUGIN_ABSENT };

/*
 * Brings the host's copy to `goal`, and adds the files that differed to `changed`. A file that is not
 * as Telos last wrote it is the user's, and stays.
 */
MUST_USE bool plugin_sync(struct arena *arena, const struct target *target, const char *home,
                          enum plugin_goal goal, bool dry_run, struct strings *changed, struct err *err);
