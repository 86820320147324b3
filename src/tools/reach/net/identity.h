/* How Telos names itself to servers. */
#pragma once

#include "policy/policy.h"

/* The product token that robots.txt groups are matched against. */
#define ROBOTS_TOKEN "telos"

/* With the owner's contact, from TELOS_REACH_CONTACT or policy's reach.contact. */
const char *reach_user_agent(struct arena *arena, const struct policy *policy);
