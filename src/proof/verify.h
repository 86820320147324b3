/* `telos proof verify` and `telos proof export`: any file that a lane, or the governance format, covers. */
#pragma once

#include "proof/lane.h"

/* Verifies the call's `file` under its flags. *lane is NULL for governance receipts. */
MUST_USE bool verify_file(struct call *call, struct proof *proof, const struct lane **lane, struct err *err);

/* Checks the call's --check file in a bare lane. An array, or JSON lines, stands for the member `list`. */
MUST_USE bool verify_records(struct call *call, const struct lane *lane, const char *list, struct err *err);
/* Shows that check, or else the records themselves. */
void records_show(const struct json *result, struct screen *screen);

bool proof_verify_run(struct call *call, struct err *err);
bool proof_export_run(struct call *call, struct err *err);
