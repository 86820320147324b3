/* A quick pass over tags, before any tree is built. It decodes nothing and repairs nothing. */
#pragma once

#include "formats/html/tags.h"

struct scanned {
    struct str before; /* the text since the last tag */
    struct str name;   /* empty for a comment or a declaration */
    enum tag tag;
    bool closing, self_closing;
    struct str attributes; /* for scan_attribute */
    struct str raw;        /* the content of a TRAIT_RAW element */
    struct str whole;      /* the tag, without `raw` */
};

/* Takes the next tag off *rest. At the end it gives false, with the remaining text in `before`. */
bool scan_tag(struct str *rest, struct scanned *scanned);

struct scanned_attribute {
    struct str name, value, whole;
};

/* Takes the next attribute off *rest. False at the tag's ">" or at the end. */
bool scan_attribute(struct str *rest, struct scanned_attribute *attribute);
struct str scanned_value(const struct scanned *scanned, const char *name);
