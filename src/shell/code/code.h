/* Code in Python, JavaScript, Ruby, Perl and PHP, read as tokens that all five have in common. */
#pragma once

#include "shell/invocation/invocation.h"

/* Files of a project that only start its framework, and are known better by their words. */
#define FRAMEWORK_LAUNCHERS "manage.py artisan"

enum language { PYTHON, JAVASCRIPT, RUBY, PERL, PHP };
enum token_kind { TOKEN_END, TOKEN_NAME, TOKEN_STRING, TOKEN_SIGN };

struct token {
    enum token_kind kind;
    const char *text;     /* of a string with interpolations, only a part: it is read as a sum in brackets */
    size_t partner;       /* of a bracket; otherwise the token's own position */
    const char *position; /* in the source */
    bool starts_line;
    size_t indent; /* of its line */
};

/* Ends with a TOKEN_END. A newline outside brackets is the sign ";". */
struct tokens {
    VEC_FIELDS(struct token);
};

struct tokens code_tokens(struct arena *arena, struct str source, enum language language);

/* Records what the code's calls would do. In a script, only those count that would plainly be reached. */
void code_effects(struct invocation *call, struct str source, enum language language,
                  struct values arguments);
/* The same, for the interpreter that a file's first line names. Only Python and JavaScript are followed. */
void code_run_file(struct invocation *call, const char *interpreter, struct str source,
                   struct values arguments);
/* Whether the call is Rails's, on the database that its tests empty anyway. */
bool code_is_for_tests(struct invocation *call);
