/* What the parts of the model of PowerShell share. An object in a pipeline is its text, or a file's path. */
#pragma once

#include "shell/windows/windows.h"

struct slices {
    VEC_FIELDS(struct str);
};

/* One command of a pipeline. */
struct stage {
    struct invocation *call;
    struct slices words; /* after its name */
    struct values input;
    bool is_piped;
    bool is_wanted; /* its output is used, and not only shown */
};

/* powershell_words.c */
/* Takes the words of one statement off the text. Each of | , > and >> is a word. */
struct slices powershell_next_statement(struct arena *arena, struct str *text);
/* The length of the quoted string or bracketed text that the text starts with. */
size_t powershell_nested_length(struct str text);
/* The words from `start` on. */
struct slices slices_from(struct slices slices, size_t start);

/* powershell_values.c */
struct values powershell_word(struct invocation *call, struct str word);
struct values powershell_expression(struct invocation *call, struct slices words);
enum truth powershell_truth(struct values values);
void powershell_set(struct machine *machine, struct str name, struct values values);
struct values powershell_one(struct machine *machine, struct value value);
/* Unknown text that holds this variable of the environment, after `label`. */
struct value powershell_reference(struct machine *machine, const char *label, struct str name);
/* An item of the drive Env: is this, its name, "=" and its value. */
#define ENVIRONMENT_ITEM "Env:"

/* powershell.c */
/* Each returns what the code puts out. */
struct values powershell_source(struct invocation *call, struct str source, bool is_wanted);
/* `word` has its braces or brackets. */
struct values powershell_block(struct invocation *call, struct str word, bool is_wanted);

/* cmdlets.c */
/* False if `name`, in lower case, is no cmdlet that we know, or if these are a native program's flags. */
bool cmdlet_run(const char *name, const struct stage *stage, struct values *output);
/* [System.IO.File]::Delete(...) and its kin. `name` is as in "file::delete". */
struct values cmdlet_run_static(struct invocation *call, const char *name, struct values args);
