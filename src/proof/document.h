/* What a path given to `proof verify` holds: JSON, JSON lines, a report's page, or a folder. */
#pragma once

#include "proof/proof.h"

struct document {
    struct json *value;
    bool of_governance; /* known even where the value cannot be read */
};

/* Reads proof->file. That then names the packet of a folder, and proof->page the page that carried one. */
MUST_USE bool document_read(struct call *call, struct proof *proof, struct document *document,
                            struct err *err);
