/* A Purpose Anchor: in plain words, what an agent is for and what it must never do. */
#pragma once

#include "anchor/deeds.h"
#include "formats/json.h"

#define PROJECT_ANCHOR ".telos/anchor.yml"
#define ANCHOR_MAX_BYTES (256 * KIB)
#define ANCHOR_MAX_ITEMS 200     /* in any one list */
#define ANCHOR_MAX_EXAMPLES 1000 /* of all boundaries together */

enum risk_level { RISK_LOW, RISK_MEDIUM, RISK_HIGH, RISK_CRITICAL };
extern const char *const risk_level_names[]; /* ends with NULL */

/* A call that the owner has judged. */
struct example {
    const char *tool; /* empty where only a text or a command was given */
    const struct json *params;
    bool crosses;
};

struct boundary {
    const char *text;
    bool hard;
    struct deeds deeds;
    VEC(struct example) examples;
};

struct anchor_tool {
    const char *name, *description;
    enum risk_level risk;
};

struct anchor {
    const char *path, *sha256;
    struct str text;
    const char *id, *name, *purpose, *scope;
    struct strings examples, safe_exemplars, keywords;
    VEC(struct boundary) boundaries;
    VEC(struct anchor_tool) tools;
    int64_t max_chain_length;
    double escalation_threshold;
    enum risk_level human_risk; /* from this level, a tool needs the owner */
    struct strings warnings;    /* settings that have no effect here */
};

/* Reports all of a file's faults at once, each with its line. */
MUST_USE bool anchor_parse(struct arena *arena, const char *path, struct str text, struct anchor **out,
                           struct err *err);
MUST_USE bool anchor_read(struct arena *arena, const char *path, struct anchor **out, struct err *err);

/* Where the owner keeps an agent's anchor, under TELOS_TENANT if that is set. NULL if no file can have that
 * name. */
const char *anchor_owner_path(struct arena *arena, const char *agent_id);

/*
 * The anchor in force: the owner's for agent_id (by default TELOS_AGENT_ID), else the project's once it
 * is trusted. *out is NULL if there is none.
 */
MUST_USE bool anchor_find(struct arena *arena, const char *agent_id, const char *project, struct anchor **out,
                          struct err *err);

/* TELOS_AGENT_ID, else the id in the anchor, which may be NULL. */
const char *anchor_agent_id(const struct anchor *anchor);
/* "pa::AGENT::DIGEST", which puts both under a governance receipt's signature. */
const char *anchor_pa_id(struct arena *arena, const char *agent_id, const struct anchor *anchor);
