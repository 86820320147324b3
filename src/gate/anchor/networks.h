/* The two small networks that weigh a passage's features. bench/train_anchor.py writes them to weights.bin.
 */
#pragma once

#include "gate/anchor/features.h"

#define HIDDEN_UNITS 24

struct network {
    struct unit {
        float of_features[FEATURE_COUNT];
        struct vector of_meaning;
        float bias, output;
    } units[HIDDEN_UNITS];
    float bias;
};

struct networks {
    struct network off_purpose, crossing;
    float clarify_risk; /* above this chance of either, a call is questioned */
    float hold_off_purpose,
        hold_crossing; /* and above these it is held, at the default escalation_threshold */
};

const struct networks *networks_load(struct arena *arena);
/* The log-odds. */
float network_apply(const struct network *network, const struct features *features);
