#include "base/err.h"

#include <errno.h>

void bug_at(const char *file, int line, const char *what)
{
    fprintf(stderr, "telos: internal error at %s:%d: %s\n", strrchr(file, '/') + 1, line, what);
    abort();
}

PRINTF_LIKE(3, 0) static void compose(struct err *err, const char *cause, const char *pattern, va_list args)
{
    char text[sizeof err->message];
    int used = vsnprintf(text, sizeof text, pattern, args);
    if (cause && used >= 0 && (size_t)used < sizeof text)
        snprintf(text + used, sizeof text - (size_t)used, ": %s", cause);
    memcpy(err->message, text, strlen(text) + 1);
}

void err_set(struct err *err, enum err_code code, const char *pattern, ...)
{
    if (!err)
        return;
    va_list args;
    va_start(args, pattern);
    compose(err, NULL, pattern, args);
    va_end(args);
    err->code = code;
}

void err_set_errno(struct err *err, const char *pattern, ...)
{
    if (!err)
        return;
    err->code = errno == ENOENT ? ERR_NOT_FOUND : ERR_IO;
    va_list args;
    va_start(args, pattern);
    compose(err, strerror(errno), pattern, args);
    va_end(args);
}

void err_prefix(struct err *err, const char *pattern, ...)
{
    if (!err)
        return;
    va_list args;
    va_start(args, pattern);
    compose(err, err->message, pattern, args);
    va_end(args);
}

const char *err_code_name(enum err_code code)
{
    static const char *const names[] = {
        [ERR_NONE] = "none",       [ERR_USAGE] = "usage",
        [ERR_INPUT] = "bad_input", [ERR_NOT_FOUND] = "not_found",
        [ERR_IO] = "io",           [ERR_TOO_LARGE] = "too_large",
        [ERR_TIMEOUT] = "timeout", [ERR_UNAVAILABLE] = "unavailable",
        [ERR_HELD] = "held",       [ERR_DENIED] = "denied",
    };
    return names[code];
}
