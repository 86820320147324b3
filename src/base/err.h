/* Errors are values: a fallible function returns bool and takes `struct err *` last. */
#pragma once

#include "base/attr.h"

enum err_code {
    ERR_NONE,
    ERR_USAGE, /* the call's own arguments */
    ERR_INPUT, /* a file or message that does not have the expected form */
    ERR_NOT_FOUND,
    ERR_IO,
    ERR_TOO_LARGE, /* past a stated limit */
    ERR_TIMEOUT,
    ERR_UNAVAILABLE, /* this machine lacks what the work needs */
    ERR_HELD,        /* waits for the owner */
    ERR_DENIED,      /* refused; the only code that exits 1 */
};

/* The message says what failed, on what, and what to do next. */
struct err {
    enum err_code code;
    char message[2048];
};

PRINTF_LIKE(3, 4) void err_set(struct err *err, enum err_code code, const char *pattern, ...);
PRINTF_LIKE(2, 3) void err_set_errno(struct err *err, const char *pattern, ...);
PRINTF_LIKE(2, 3) void err_prefix(struct err *err, const char *pattern, ...);

static inline bool failed(void)
{
    return false;
}

/* Each fills err, which may be NULL, and gives false, so that callers can write `return fail(...)`. */
#define fail(err, code, ...) (err_set(err, code, __VA_ARGS__), failed())
/* Appends the text of errno. A missing file is ERR_NOT_FOUND, anything else ERR_IO. */
#define fail_errno(err, ...) (err_set_errno(err, __VA_ARGS__), failed())
/* Puts "CONTEXT: " before the message that err already holds. */
#define fail_in(err, ...) (err_prefix(err, __VA_ARGS__), failed())

/* A stable name such as "too_large". */
const char *err_code_name(enum err_code code);
