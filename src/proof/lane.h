/*
 * A lane is one kind of packet. Like its commands, an area keeps its lanes in an array that ends with an
 * empty row and has a line in src/front/table.c. The hash, the signature, the embedded verdict, witnesses
 * and the common part of an export are the same in every lane, and are not the lane's to check.
 */
#pragma once

#include "proof/proof.h"

struct lane {
    const char *name;
    const char *schema; /* ends in "/vN" */
    /* As for proof_require, besides schema, packet_id and packet_hash. */
    const char *required;
    /* Recomputes from proof->packet alone, which may have any shape. It reads no file and runs nothing. */
    void (*check)(struct proof *proof);
    /*
     * For a check that needs a worker's libraries, and so is IN_WORKER(check): the name of a row of that
     * worker with the one parameter LANE_PACKET_PARAM, whose handler returns lane_serve.
     */
    const char *worker_row;
    /* A document that is no packet: it has no packet_id, packet_hash or signature. */
    bool bare;

    /* Optional: replaces each "recompute" of a fixture. */
    void (*fill)(struct json *packet);
    /* Optional: compares a sound packet with the checkout at `root`, for --repo and --rerun. */
    void (*compare)(struct proof *proof, const char *root, bool rerun);
    /* Optional: adds `version` and the lane's own members to an export. */
    void (*export)(const struct proof *proof, struct json *form);
};

#define LANE_PACKET_PARAM { "packet", "The packet.", PARAM_OBJECT, .required = true }

extern const struct lane *const lane_table[];

/* Everything that the packet's own bytes can show. */
void lane_verify(struct proof *proof, const struct lane *lane);

/* In a worker: runs the check of whichever of `lanes` the call's packet belongs to. */
MUST_USE bool lane_serve(struct call *call, const struct lane *lanes, struct err *err);
