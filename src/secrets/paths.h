/* What a path is to the gate, judged by its name alone. Paths are absolute and normal. */
#pragma once

#include "base/str.h"

/* Whether the file holds credentials. A relative path works too. */
bool is_secret_path(const char *path);
/* Whether the content is one word, in a file that is named after a secret, as db_password.txt and .token are.
 */
bool is_lone_secret(const char *path, struct str content);
/* Whether the name marks a blank for one, as .env.example does. */
bool is_secret_template(const char *name);
/* Whether a file of this name is a secret one that gives names their values, as .env does. It is quick. */
bool is_secret_settings_name(const char *name);
/* Whether a relative path lies among tests, examples or docs, where secrets are made up as a rule. */
bool is_sample_path(const char *path);
/* Whether the folder exists to hold such files, as ~/.ssh does. */
bool is_secret_folder(const char *path);

/* Where secrets are kept, relative to home. Each host's file names its own login. */
extern const char *const home_secrets[];

/* Home, a folder above it, or one that the system cannot do without. */
bool is_vital_folder(const char *path);
/* The temp folder itself, such as /tmp. */
bool is_temp_folder(const char *path);
