/* The man page, made from the command table. */
#pragma once

#include "base/call.h"

struct str man_page(const struct call *call);
