/* What the name of an encoding means on the web, where "latin1" is Windows-1252. */
#pragma once

#include "base/str.h"

/* iconv's name for the encoding, or NULL for a label that browsers ignore. */
const char *encoding_of_label(struct str label);
