/* A Markdown document as GitHub reads it, flattened to the parts that the doctors check. */
#pragma once

#include "base/err.h"
#include "base/str.h"

/* Lines, cells and characters that can begin markup. The parser's time and memory follow their count. */
#define OUTLINE_MAX_MARKS 1000000

enum part_kind {
    PART_HEADING,
    PART_PROSE,
    PART_LINK,
    PART_IMAGE,
    PART_HTML,
    PART_CODE_SPAN,
    PART_CODE_BLOCK
};

struct part {
    enum part_kind kind;
    size_t line;
    struct str text;      /* a link's address; otherwise the content, without markup. NUL-terminated. */
    const char *language; /* of a code block, in lower case; it may be empty */
    int level;            /* of a heading */
};

/* A heading or a paragraph comes before the links and code in it. */
struct outline {
    VEC(struct part) parts;
    bool has_front_matter;
};

MUST_USE bool outline_read(struct arena *arena, const char *path, struct outline *outline, struct err *err);

/* A block without a language counts. */
static inline bool is_shell_block(const struct part *part)
{
    return part->kind == PART_CODE_BLOCK &&
           (!*part->language ||
            among(part->language, "sh bash zsh shell console shell-session shellsession"));
}

/* A heading's anchor as GitHub makes it, before repeats are numbered. */
struct str heading_slug(struct arena *arena, struct str heading);
