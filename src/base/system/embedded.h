/* Files compiled into the program by telos_embed in cmake/Targets.cmake. */
#pragma once

#include "base/str.h"

/* A table of these ends with a row that has no name. The content is NUL-terminated. */
struct embedded_file {
    const char *name;
    struct str content;
};

static inline const struct embedded_file *embedded_find(const struct embedded_file *files, const char *name)
{
    for (; files->name; files++)
        if (equal(files->name, name))
            return files;
    return NULL;
}
