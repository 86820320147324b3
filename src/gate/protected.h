/* Paths that are protected whatever they hold. */
#pragma once

#include "gate/effects.h"
#include "gate/zones.h"

/* Adds the findings that follow from which paths the accesses name: secrets, devices, vital folders, Telos.
 */
void find_protected(const struct zones *zones, struct effects *effects);
