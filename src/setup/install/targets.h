/* The hosts that Telos installs into: where each keeps its settings, and which events it has. */
#pragma once

#include "base/str.h"

#define TARGET_NAMES "claude", "codex", "gemini", "cursor"

struct target {
    const char *name, *title;
    const char *folder;          /* under home */
    const char *folder_variable; /* names that folder instead, if set */
    const char *home_variable;   /* names the folder's parent instead, if set */
    const char *hooks_file, *server_file;
    bool server_file_in_home; /* unless folder_variable is set */

    const char *const *gates;  /* the events before a tool */
    const char *const *others; /* those after a tool, at the start and at the end of a turn */
    const char *session_end;
    bool flat; /* an event lists handlers, not groups of them */
    int64_t timeout_per_second;
    const char *fail_closed;            /* the members that make a gate's failure block the call, as JSON */
    const char *off_switch, *off_value; /* a setting that turns all hooks off */
    bool loads_plugin;                  /* from its skills folder */
    const char *shell_tool;
    const char *next_step;
};

extern const struct target targets[]; /* ends with an empty row */

#define TARGET_EACH(item, wanted)                                 \
    for (const struct target *item = targets; item->name; item++) \
        if (equal(wanted, "all") || equal(wanted, item->name))

/* `home` is NULL for the user's own, where the host's variables apply. That needs a home_dir(). */
const char *target_hooks_path(struct arena *arena, const struct target *target, const char *home);
const char *target_server_path(struct arena *arena, const struct target *target, const char *home);
