/* The man page, made from the command table. */
#pragma once

#include "command/call.h"

struct str man_page(const struct call *call);
