/* Judges blocks with weights for hashed words and a forest of boosted trees, from model.bin. */
#pragma once

#include "formats/html/content/features.h"

/* For each block, the chance that it is main content. */
float *model_judge(const struct survey *survey);
