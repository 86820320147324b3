/* Written by bench/train_context.py; docs/training.md says how. */
#include "tools/context/search.h"

/* clang-format off */
const float signal_weights[SIGNAL_COUNT] = {
    [SIGNAL_WORDS] = 4.2F,
    [SIGNAL_TITLE] = 0.9F,
    [SIGNAL_PAIRS] = 0.8F,
    [SIGNAL_NAMES] = 0.7F,
    [SIGNAL_PHRASES] = 1.2F,
    [SIGNAL_FILE_NAME] = 2.4F,
    [SIGNAL_FOLDER] = 0.1F,
    [SIGNAL_CITED] = 4.0F,
    [SIGNAL_HISTORY] = 1.0F,
    [SIGNAL_SIZE] = 0.2F,
    [SIGNAL_STANDING] = 7.0F,
    [SIGNAL_PASSAGE] = 2.1F,
    [SIGNAL_DENSITY] = 0.7F,
    [SIGNAL_DECLARES] = -1.0F,
    [SIGNAL_DEFINES] = 0.8F,
    [SIGNAL_DEFINES_WORDS] = 0.7F,
    [SIGNAL_IMPORTED] = 0.6F,
    [SIGNAL_PAIRED] = 0.1F,
};
/* clang-format on */
