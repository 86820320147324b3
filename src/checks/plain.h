/* A line of output as the tool meant it, without what terminals and task runners add. */
#pragma once

#include "base/buf.h"

/* Adds line without its escape sequences. Returns whether one of them chose red. */
bool plain_add_line(struct buf *out, struct str line);

/* Without the label that GitHub Actions, Docker, CTest, mise, Turborepo or pnpm put before each line. */
struct str plain_without_label(struct str line);
