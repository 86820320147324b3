/* The owner's signature on the content of a repository's file, without which that file can only tighten. */
#pragma once

#include "base/crypto.h"

/* Whether the owner trusts exactly this content at this absolute path. */
bool trust_holds(struct arena *arena, const char *path, struct str content);
/* Replaces any earlier trust in path. */
MUST_USE bool trust_give(struct arena *arena, const struct keypair *owner, const char *path,
                         struct str content, struct err *err);
MUST_USE bool trust_withdraw(struct arena *arena, const char *path, struct err *err);
