/* .telos/project.yml: which commands check which paths. docs/runs.md has the format. */
#pragma once

#include "base/sha256.h"
#include "base/system/clock.h"

#define PROJECT_FILE ".telos/project.yml"
#define DEFAULT_CHECK_TIMEOUT_MS (10 * MINUTE_MS)

struct module {
    const char *name;
    struct strings paths;
    struct strings verify; /* empty: a person or a model checks it by hand */
    int64_t timeout_ms;
};

struct risk {
    const char *id, *check;
    struct strings when;
    bool fails_when_found; /* exit 0 is a detection, as with grep */
    const struct json *source;
};

struct project {
    VEC(struct module) modules;
    VEC(struct risk) risks;
    struct strings scopes;
    int64_t timeout_ms;
    struct str text;
    const char *digest; /* of its values, so a comment or another line ending changes nothing */
};

/* Where packets are saved in a project. What lies there is never a change of its tree. */
#define PROOFS_FOLDER ".telos/proofs"

/* Errors begin "NAME:LINE:". */
MUST_USE bool project_parse(struct arena *arena, const char *name, struct str text, struct project *project,
                            struct err *err);
MUST_USE bool project_read(struct arena *arena, const char *root, struct project *project, struct err *err);

/* The same, but a project without the file is one module that is checked by hand. */
MUST_USE bool project_read_or_manual(struct arena *arena, const char *root, struct project *project,
                                     struct err *err);

const struct module *project_module(const struct project *project, const char *name);
