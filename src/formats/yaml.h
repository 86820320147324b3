/* YAML, read into JSON values that remember their line and spelling. */
#pragma once

#include "formats/json.h"

#define YAML_MAX_BYTES (4 * MIB)
/* Both with aliases expanded. */
#define YAML_MAX_DEPTH 64
#define YAML_MAX_NODES 1000000

/*
 * Plain scalars are typed by YAML 1.2's core schema. Aliases and merge keys are followed. An empty
 * document is null. A duplicate key or a second document is refused. Errors begin "NAME:LINE:".
 */
MUST_USE bool yaml_parse(struct arena *arena, const char *name, struct str text, struct json **out,
                         struct err *err);
MUST_USE bool yaml_read_file(struct arena *arena, const char *path, struct json **out, struct err *err);

/* A scalar as it was spelled, so that `true` or `1.10` can be text. NULL for null and containers. */
const char *yaml_text(const struct json *value);

/* A boolean as people type it: true, yes, on and their opposites, in any case. */
bool yaml_to_bool(const struct json *value, bool *out);
