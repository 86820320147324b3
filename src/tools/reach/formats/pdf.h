/* The text of a PDF, by pdftotext. */
#pragma once

#include "tools/reach/formats/page.h"

#define PDF_TIMEOUT_MS 30000

/* Where there are several pages, each starts with a line such as "[Page 2]". `fragment` may be "page=2". */
MUST_USE bool pdf_read(struct arena *arena, struct str bytes, struct str fragment, struct page *page,
                       struct err *err);
