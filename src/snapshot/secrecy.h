/* Which files of a patch must not be shown: secret files, and others into which their content was copied. */
#pragma once

#include "snapshot/patch.h"

/* Sets `left_out` on each of them. */
void secrecy_leave_out(struct history *history, struct patch_files *files);
