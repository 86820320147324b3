/* What grep or ripgrep would print, as far as its words tell. */
#pragma once

#include "base/text/regex.h"
#include "shell/invocation/invocation.h"

#define GREP_VALUED "-e -f -m -A -B -C -d --regexp --file --include --exclude --exclude-dir --max-count"
#define RIPGREP_VALUED                                                                                  \
    "-e -f -m -A -B -C -g -t -T -r -j -M --regexp --file --glob --iglob --type --type-not --max-count " \
    "--max-depth --replace --sort"

struct search {
    const char *program;
    struct options options;
    struct regex *regex; /* NULL if it cannot be told what matches */
};

struct search search_of(struct arena *arena, const char *program, struct options options);
/* The same, of a recorded command. False if that is no search. */
bool search_of_command(struct arena *arena, const char *const *argv, struct search *search);
/* Whether a search through the folder may print a part of this file in it. */
bool search_shows_file(const struct search *search, const char *folder, const char *path);
