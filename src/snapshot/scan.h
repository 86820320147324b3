/* Finds where the disk differs from a project's latest snapshot. It reads folders, but no file. */
#pragma once

#include "snapshot/store/store.h"

/* Past these, a folder is left out. The first does not apply to the project's top, nor to what git tracks. */
#define SCAN_MAX_FOLDER_ENTRIES 100000
#define SCAN_MAX_ENTRIES 500000

/* A file has this name while it is being restored. */
#define RESTORING_NAME ".telos-restoring"

/* A path that is not as the snapshot has it, or may not be. */
struct sighting {
    struct entry was, now;
    bool discovered;    /* it was never looked at before, so nobody changed it */
    bool needs_keeping; /* its content is yet to be read and stored */
};

struct scan {
    struct history *history;
    bool whole;          /* the project, and not only the named paths */
    bool root_too_large; /* the project is a folder such as home, which is never scanned */
    struct named_paths named;
    struct map running;  /* the named paths of the calls that are running, as foresight_map gives them */
    struct map at_stake; /* likewise, of a call that is about to begin */
    int64_t deadline_ms; /* by clock_steady_ms */

    VEC(struct sighting) sightings;

    struct map wanted; /* `named`, by path */
    struct map visited;
    struct map tracked_folders; /* by repository: the set of its folders that hold a tracked file */
    int64_t started_ns;
};

/* Fills in the sightings of a scan whose first members are set. */
void scan_run(struct scan *scan);
/* Whether something really happened at the path. */
bool sighting_is_change(const struct sighting *sighting);
