/* Where Telos keeps things, by the environment and the XDG base directory rules. Nothing is created. */
#pragma once

#include "base/str.h"

/* A variable's value, or NULL if it is unset or empty. */
const char *env_value(const char *name);

/* NULL without an absolute HOME; so are the four after it, unless their own variable is set. */
const char *home_dir(void);
const char *state_dir(struct arena *arena);
#define STATE_UNDER_HOME ".local/state/telos"
const char *config_dir(struct arena *arena);
const char *cache_dir(struct arena *arena);
/* Where `telos install` copies a program that was built in a checkout. */
const char *data_dir(struct arena *arena);
#define DATA_UNDER_HOME ".local/share/telos"

const char *temp_dir(void);

/* The nearest folder, from `start` upward, with .telos or .git; else `start`. Never home for its .telos,
 * nor a shared temporary folder. */
const char *project_dir(struct arena *arena, const char *start);

/* The running program's installation, which holds bin/ and libexec/telos/. */
const char *prefix_dir(struct arena *arena);
/* The running program or, in a worker, the bin/telos that it belongs to. */
const char *main_program(struct arena *arena);
