/* Counts tokens as OpenAI's o200k_base does. */
#pragma once

#include "base/str.h"

size_t tokens_count(struct str text);
