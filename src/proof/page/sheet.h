/* A document written as HTML or as Markdown. Whatever text goes in stays text in both. */
#pragma once

#include "base/buf.h"

struct sheet {
    struct buf text;
    bool markdown;
};

void sheet_text(struct sheet *sheet, struct str text);
void sheet_heading(struct sheet *sheet, int level, const char *title);
void sheet_paragraph(struct sheet *sheet, const char *text);
/* Folded under its title. */
void sheet_code(struct sheet *sheet, const char *title, struct str code, bool is_diff);

/* Both take NULL-terminated lists. A cell that is a verdict or a status is marked as one. */
void sheet_table(struct sheet *sheet, const char *const *columns);
void sheet_row(struct sheet *sheet, const char *const *cells);
void sheet_table_end(struct sheet *sheet);
