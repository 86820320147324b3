/* `telos forget`: removes the bodies of a session or a run. The receipts stay, so the chain still verifies.
 */
#pragma once

#include "command/command.h"

extern const struct command forget_commands[];
