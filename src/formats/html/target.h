/* The element that an address's #fragment names. */
#pragma once

#include "formats/html/dom.h"

/* `fragment` is as in the address, without its "#". NULL if no element has that id or name. */
const struct node *html_target(struct arena *arena, const struct document *document, struct str fragment);
