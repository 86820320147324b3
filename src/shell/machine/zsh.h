/* The parts of zsh's words that Bash lacks. */
#pragma once

#include "shell/machine/machine.h"

/* Applies modifiers such as ":h:t". */
struct value zsh_modify(struct machine *machine, struct value value, struct str modifiers);

/* Rewrites a field's pattern in Bash's form. Where that has none, the field becomes unknown. */
void zsh_read_pattern(struct machine *machine, struct value *value);

/* A glob, and what its qualifiers ask for. */
struct qualified {
    const char *pattern;
    unsigned kinds; /* that a match may have */
    bool is_loose;  /* it has a test that is left out */
    bool with_dot_files, may_be_empty;
};

/* Any pattern may be given. */
struct qualified zsh_qualified(struct arena *arena, const char *pattern);
