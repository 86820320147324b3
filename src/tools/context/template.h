/* A bug report without what its template supplied, or asked for in every report. */
#pragma once

#include "base/str.h"

/*
 * Drops a template's headings, hints and checklists, the versions of the reporter's software, and the fields
 * that `gh issue view` prints. `templates` is the text of the project's own, whose lines go in any language.
 */
struct str template_strip(struct arena *arena, struct str report, struct str templates);
