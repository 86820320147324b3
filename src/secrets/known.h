/*
 * The actual values of the secret variables in our environment, and of the project's secret files. They are
 * read once, at first use, and last as long as the process.
 */
#pragma once

#include "base/err.h"
#include "base/str.h"

/* The name of a secret that stands somewhere in a line of JSON. */
#define SECRET_NAME_OF_MEMBER "a member"

struct known_secret {
    const char *name; /* of the variable or key */
    struct str value;
    const char *file; /* relative to the project; NULL for a variable */
};

struct known_secrets {
    VEC_FIELDS(struct known_secret);
};

/* Names the project. With NULL it stays, at first the one around the working folder. No other thread may be
 * running. */
void known_secrets_use_project(const char *project);

const struct known_secrets *known_secrets(void);
/* The first of their values at or after *offset, which then moves past it. One that may be a word is not
 * sought. */
const struct known_secret *known_secret_find(struct str text, size_t *offset, struct str *found);

/* Whether a value is unlike a word or a number, so that it is a secret wherever it stands. */
bool secret_is_distinctive(struct str value);

/* The secrets that the text of a secret file sets, by their names or their look. */
void secrets_of_file(struct arena *arena, const char *file, struct str text, struct known_secrets *found);

/*
 * Whether `printed` has a part of any value in the text of such a file. A word, a number or a local address
 * under a name that is no secret's does not count.
 */
bool settings_are_shown(struct arena *arena, const char *file, struct str text, struct str printed);

/* A call has no time to search subfolders for secret files, so this notes them beforehand. */
MUST_USE bool known_secrets_survey(struct arena *arena, const char *project, struct err *err);
