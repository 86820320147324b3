/* docs/reference.md, made from the command table. */
#pragma once

#include "command/call.h"

struct str reference_page(const struct call *call);
