/* What an action caused, which its answer tells without being asked. */
#pragma once

#include "tools/control/browser/task.h"

/* Waits a short while for the requests that the action began. True if there were any to wait for. */
bool aftermath_await_requests(struct task *task);
/* A page gone blank, and a form that was not sent. */
void aftermath_report_page(struct task *task);
/* The errors and failed requests that no answer has told yet. */
void aftermath_report_errors(struct task *task);
