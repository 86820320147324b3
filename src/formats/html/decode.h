/* From bytes to UTF-8, as the HTML and Encoding standards say. This uses iconv, so it belongs in a worker. */
#pragma once

#include "base/str.h"

/* Each gives the encoding that is named there, or NULL if there is none that browsers know. */
const char *encoding_of_content_type(struct str content_type);
const char *encoding_of_xml_declaration(struct str bytes);

/*
 * A byte-order mark decides, then `encoding`. Without either, what is not UTF-8 is left to uchardet's guess.
 * A sequence that a legacy encoding lacks becomes U+FFFD.
 */
struct str text_decode(struct arena *arena, struct str bytes, const char *encoding);

/* The same for a page: `content_type`, which may be NULL, decides, then a <meta>, then an XML declaration. */
struct str html_decode(struct arena *arena, struct str bytes, const char *content_type);
