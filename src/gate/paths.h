/* What a path is to the gate, judged by its name alone. Paths are absolute and normal. */
#pragma once

#include "base/str.h"

/* Whether the file holds credentials. A relative path works too. */
bool is_secret_path(const char *path);
/* Whether the folder exists to hold such files, as ~/.ssh does. */
bool is_secret_folder(const char *path);

/* Where secrets are kept, relative to home. */
extern const char *const home_secrets[];
