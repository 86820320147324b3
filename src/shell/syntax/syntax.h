/* The syntax tree of a Bash or zsh command line. Slices point into the source or the arena. */
#pragma once

#include "base/str.h"

#define SYNTAX_MAX_DEPTH 64

enum dialect { DIALECT_BASH, DIALECT_ZSH };

enum part_kind {
    PART_TEXT,
    PART_VARIABLE,   /* $name, ${name}, or ${name OPERATION operand} */
    PART_COMMAND,    /* $(body) or `body` */
    PART_PROCESS,    /* <(body) or >(body) */
    PART_ARITHMETIC, /* $((text)) */
    PART_OPAQUE,     /* expansions that are not modelled */
};

struct part {
    enum part_kind kind;
    bool quoted;
    struct str text; /* the text, or the variable's name */
    struct str subscript, operation;
    struct word *operand;
    struct node *body;
    bool is_indirect;  /* ${!name} */
    size_t kept_bytes; /* of an opaque one: the most that it keeps of its variable's value */

    /* Of zsh: ${=name}, ${~name} and $name:h. */
    bool splits, globs;
    struct str modifiers;
};

struct word {
    VEC(struct part) parts;
};

struct words {
    VEC_FIELDS(struct word *);
};

enum redirect_kind { REDIRECT_READ, REDIRECT_WRITE, REDIRECT_APPEND, REDIRECT_DUPLICATE, REDIRECT_TEXT };

struct redirect {
    enum redirect_kind kind;
    int fd;
    struct word *target; /* for a heredoc or here-string, its text */
};

struct assignment {
    struct str name;
    bool append, array;
    bool is_element; /* name[subscript]=value, which is taken to append */
    struct words values;
};

enum node_kind {
    NODE_COMMAND,    /* assignments, words */
    NODE_TEST,       /* words: those between [[ and ]] */
    NODE_PIPELINE,   /* children */
    NODE_LIST,       /* children, each joined to the one before by its `join` */
    NODE_SUBSHELL,   /* one child */
    NODE_IF,         /* children: condition, body, condition, body ... and perhaps a last body */
    NODE_WHILE,      /* children: condition, body; `until` is negated */
    NODE_FOR,        /* name, words, one child */
    NODE_CASE,       /* words: the subject; children: the bodies, whose words are their patterns */
    NODE_ARITHMETIC, /* name: the expression */
    NODE_FUNCTION,   /* name, one child */
};

enum join { JOIN_THEN, JOIN_AND, JOIN_OR };

struct node {
    enum node_kind kind;
    enum join join;
    bool negated;
    bool is_background; /* of a subshell */
    bool falls_through; /* of a body in a case */
    const char *start;  /* of a command, in the source */
    struct str name;
    struct words words;
    VEC(struct assignment) assignments;
    VEC(struct redirect *) redirects;
    VEC(struct node *) children;
};

/* A list of the statements that parse. *unparsed is the source from the first that does not. */
struct node *syntax_parse(struct arena *arena, enum dialect dialect, struct str source, struct str *unparsed);

/* The word's text if it is one unquoted literal, and otherwise empty. */
struct str word_literal(const struct word *word);

/* The length of the variable's name that starts the text, or 0. */
size_t syntax_name_length(struct str text);
/* The length of a range of numbers such as zsh's <1-9> that starts the text, or 0. */
size_t syntax_range_length(struct str text);
/* Decodes backslash escapes as $'...' and printf do. NUL-terminated. */
struct str syntax_unescape(struct arena *arena, struct str text);
