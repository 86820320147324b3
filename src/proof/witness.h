/* Witnesses: other programs that read a packet. One can lower a verdict, and never raise it. */
#pragma once

#include "proof/proof.h"

/* Asks the call's --witness, else TELOS_EMET_CLI. Sets the report's `witness` and `witness_coverage`. */
void witness_consult(struct proof *proof);
