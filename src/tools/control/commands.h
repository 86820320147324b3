#pragma once

#include "tools/control/permit.h"

extern const struct command browser_commands[], device_commands[];

/* clang-format off */
#define DRY_RUN_PARAM { "dry_run", "Only say what the gate would do.", PARAM_BOOL, .cli_only = true }
#define PART_PARAMS \
    { "offset", "To read on.", PARAM_INT, .max = INT32_MAX }, \
    { "max_bytes", "Of text; 14000 by default.", PARAM_INT, .min = 1, .max = 8000000, .cli_only = true }
#define WORD_PARAM(name, help) { name, help, PARAM_STRING, .required = true, .positional = true }
#define CONTROL_ROW .schema = CONTROL_SCHEMA, .job = JOB_READ_ACT, .prose = true, .show = control_show
/* clang-format on */

void control_show(const struct json *result, struct screen *screen);

bool device_read_run(struct call *call, struct err *err);
bool device_ls_run(struct call *call, struct err *err);
bool device_write_run(struct call *call, struct err *err);
bool device_exec_run(struct call *call, struct err *err);
