/* A causal graph, read from dagitty's or DOT's notation. */
#pragma once

#include "base/err.h"
#include "base/map.h"

#define DAG_MAX_BYTES (16 * MIB)
#define DAG_MAX_NODES 5000 /* with a hidden one for each `<->` */
#define DAG_MAX_EDGES 200000

struct node_list {
    VEC_FIELDS(size_t);
};

struct variable {
    const char *name; /* NULL for the hidden cause of a `<->` */
    bool latent, exposure, outcome;
    struct node_list parents, children;
};

struct dag {
    VEC_FIELDS(struct variable);
    struct map numbers; /* by name */
    size_t edges;
};

/* Refuses a cycle. */
MUST_USE bool dag_parse(struct arena *arena, struct str text, struct dag *dag, struct err *err);
MUST_USE bool dag_find(const struct dag *dag, struct str name, size_t *number, struct err *err);
