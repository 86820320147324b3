/* The run state and eval reports that telos-kit wrote. They are claims: no check in them counts. */
#pragma once

#include "contract/run.h"

MUST_USE bool legacy_read_state(struct arena *arena, const char *path, struct json **state, struct err *err);

/* Opens `run`, in memory only, from .telos/runs/SLUG.json if that exists. Its first append imports it. */
MUST_USE bool legacy_load(const char *root, const char *slug, struct run *run, struct err *err);
