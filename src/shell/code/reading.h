/* What the parts of the reader of code share. */
#pragma once

#include "shell/code/code.h"

/* Calls that take no argument, and so in Ruby need no brackets. */
#define RUBY_WIPES "delete_all destroy_all"

struct span {
    size_t start, end;
};

struct code {
    struct invocation *call;
    struct arena *arena;
    enum language language;
    struct tokens tokens;
    struct values arguments;
    bool is_script;
    struct map bindings;  /* from a variable to the struct span that it was last given */
    struct map names;     /* each that it has anywhere, once that is asked */
    struct map functions; /* of a script, by name */
    struct origin read;
    struct values databases; /* the files of SQLite that it opens */
    bool uses_server;        /* it connects to some other database */
    void (*follow_call)(struct code *code, size_t at);
    const char *called; /* what that is following */
    int depth;
};

static inline const struct token *token_at(const struct code *code, size_t at)
{
    return &code->tokens.items[MIN(at, code->tokens.count - 1)];
}

static inline bool is_sign(const struct code *code, size_t at, const char *signs)
{
    return token_at(code, at)->kind == TOKEN_SIGN && is_one_of(*token_at(code, at)->text, signs);
}

static inline bool is_name(const struct code *code, size_t at, const char *names)
{
    const struct token *token = token_at(code, at);
    return token->kind == TOKEN_NAME && strstr(names, token->text) && among(token->text, names);
}

/* The token after this one, or after the bracket that it opens. */
static inline size_t token_after(const struct code *code, size_t at)
{
    return MAX(token_at(code, at)->partner, at) + 1;
}

/* code.c */
/* In a script each call is a command of its own, so that it can be told by its line. */
struct invocation *code_invocation(struct code *code);

/* expressions.c */
struct span code_expression(const struct code *code, size_t start);
/* Of the call whose name is at `name`. Empty if it has no such argument. */
struct span code_argument(const struct code *code, size_t name, size_t index);
/* The `Path("a").parent` of `Path("a").parent.unlink`. */
struct span code_receiver(const struct code *code, size_t name);
/* What the variable at `at` was last given, or NULL. */
const struct span *code_binding(const struct code *code, size_t at);
/* Every path that an expression may be. */
struct values code_values(struct code *code, struct span span);

/* flow.c */
/* Hands each call to `follow_call`, with the variables as they are there. */
void code_follow(struct code *code, void (*follow_call)(struct code *code, size_t at));

/* queries.c */
void code_note_connection(struct code *code, size_t at);
void code_follow_query(struct code *code, size_t at);
