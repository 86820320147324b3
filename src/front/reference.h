/* docs/reference.md, made from the command table. */
#pragma once

#include "base/call.h"

struct str reference_page(const struct call *call);
