/* Telos's entries in one host's settings files: read, changed in memory, and only then saved. */
#pragma once

#include "base/err.h"
#include "setup/install/targets.h"

struct settings_file {
    const char *path;
    struct str before, after; /* a missing file is empty */
};

struct settings {
    struct arena *arena;
    const struct target *target;
    struct settings_file files[2]; /* the hooks' and, if it is another, the server's */
    size_t file_count;

    /* What was found in them. */
    const char *hook_command; /* of the first gate */
    const char *program;      /* that any of our entries runs; NULL if there are none */
    const char *server_program;
    bool hooks_off;
    const char *server_obstacle; /* why the server cannot be registered */
};

/* Reads the files, and plans entries that run `program`, or with NULL their removal. */
MUST_USE bool settings_plan(struct arena *arena, const struct target *target, const char *home,
                            const char *program, struct settings *settings, struct err *err);
bool settings_changed(const struct settings *settings);
MUST_USE bool settings_save(const struct settings *settings, struct err *err);

/* The table for Codex's config.toml. */
const char *server_toml(struct arena *arena, const char *program, const char *const *args);
