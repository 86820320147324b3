/* The ledger's part of `telos doctor`. */
#pragma once

#include "command/checkup.h"

checkup state_checkup, recorder_key_checkup, ledger_checkup;
