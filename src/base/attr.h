/* Compiler attributes, and the standard headers that every file needs. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MUST_USE __attribute__((warn_unused_result))
#define NORETURN __attribute__((noreturn))
#define AUTO(release) __attribute__((cleanup(release)))
#define PRINTF_LIKE(format_index, first_index) __attribute__((format(printf, format_index, first_index)))

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define KIB ((size_t)1024)
#define MIB (KIB * KIB)

#undef MIN
#undef MAX
/* These evaluate an argument twice. */
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

/* For a broken invariant, never for bad input. Aborts. */
#define BUG(what) bug_at(__FILE__, __LINE__, what)
NORETURN void bug_at(const char *file, int line, const char *what);

#undef sprintf /* macOS has these three as macros */
#undef strcpy
#undef strcat
#pragma GCC poison strcpy strcat sprintf strtok atoi system popen
