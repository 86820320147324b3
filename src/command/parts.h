/* A build may leave out the lab, the team store and each of the tools; see cmake/Parts.cmake. */
#pragma once

#include "base/err.h"

/* As in "lab, team", or NULL if this build is whole. */
const char *parts_left_out(void);

/* Gives false, with an error that says that this build lacks `what`, and which parts it leaves out. */
bool parts_fail_missing(struct err *err, const char *what);
