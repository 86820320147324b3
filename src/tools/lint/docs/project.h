/* What the doctors of documents need to know of the project around them. */
#pragma once

#include "base/map.h"
#include "tools/lint/files.h"

struct project {
    struct arena *arena;
    const char *root;
    const char *manifest, *name, *version; /* each may be NULL */
    /* It was unpacked from a published package, which leaves out files that its repository has. */
    bool is_packaged;
    struct map site_folders; /* whether each folder seen so far is in a site */
};

struct project project_open(struct arena *arena, const char *root);

/* Whether a site generator publishes this folder's pages, with routes and anchors of its own. */
bool project_has_site_at(struct project *project, const char *folder);
/* Whether a file that is not there may only have been left out of the package. */
bool project_may_omit(const struct project *project, const char *path);
/* A changelog, migration guide, blog post or the like: what it names was once true. */
bool project_tells_history(const struct project *project, const char *path);
/* The target's documents. Test data, templates and other projects' copies count only if it is inside one. */
MUST_USE bool project_documents(const struct project *project, struct call *call, struct strings *paths,
                                struct err *err);
