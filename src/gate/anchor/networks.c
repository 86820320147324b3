#include "gate/anchor/networks.h"

#include "base/embedded.h"
#include "gate/anchor/model/arithmetic.h"

extern const struct embedded_file anchor_files[];

const struct networks *networks_load(struct arena *arena)
{
    struct str weights = embedded_find(anchor_files, "weights.bin")->content;
    struct networks *aligned = ARENA_ARRAY(arena, struct networks, 1);
    return memcpy(aligned, weights.ptr, MIN(weights.len, sizeof *aligned));
}

float network_apply(const struct network *network, const struct features *features)
{
    float total = network->bias;
    for (const struct unit *unit = network->units; unit < network->units + HIDDEN_UNITS; unit++) {
        float level = unit->bias + vector_dot(&unit->of_meaning, &features->meaning);
        for (size_t i = 0; i < FEATURE_COUNT; i++)
            level += unit->of_features[i] * features->at[i];
        total += unit->output * MAX(level, 0);
    }
    return total;
}
