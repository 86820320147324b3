/* Byte slices, and C strings made in an arena. Names and paths are C strings; content is a slice. */
#pragma once

#include "base/vec.h"

/* Borrows its bytes, and is not NUL-terminated unless the function that made it says so. */
struct str {
    const char *ptr;
    size_t len;
};

#define STR_INIT(literal) { "" literal, sizeof(literal) - 1 }
#define STR(literal) ((struct str)STR_INIT(literal))
#define STR_ARG(s) (int)(s).len, (s).ptr ? (s).ptr : "" /* for "%.*s" */
#define STR_NOT_FOUND SIZE_MAX

/* A NULL-terminated list of C strings, and a loop over one that may itself be NULL. */
#define LIST(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define LIST_EACH(item, list) \
    for (const char *const *item##_at = (list), *item; item##_at && (item = *item##_at); item##_at++)

struct strings {
    VEC_FIELDS(const char *);
};

/* NULL gives the empty slice. */
static inline struct str str_of(const char *text)
{
    return (struct str){ text, text ? strlen(text) : 0 };
}

static inline bool str_eq(struct str a, struct str b)
{
    return a.len == b.len && (!a.len || memcmp(a.ptr, b.ptr, a.len) == 0);
}

/* Bytes [start, end), both clamped to the slice. */
static inline struct str str_slice(struct str s, size_t start, size_t end)
{
    end = MIN(end, s.len);
    start = MIN(start, end);
    return (struct str){ s.ptr ? s.ptr + start : NULL, end - start };
}

static inline struct str str_from(struct str s, size_t start)
{
    return str_slice(s, start, s.len);
}

static inline bool str_starts(struct str s, struct str prefix)
{
    return str_eq(str_slice(s, 0, prefix.len), prefix);
}

static inline bool str_ends(struct str s, struct str suffix)
{
    return s.len >= suffix.len && str_eq(str_from(s, s.len - suffix.len), suffix);
}

/* ASCII classes, whatever the locale. */
static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool is_upper(char c)
{
    return c >= 'A' && c <= 'Z';
}

static inline bool is_lower(char c)
{
    return c >= 'a' && c <= 'z';
}

static inline bool is_alpha(char c)
{
    return is_upper(c) || is_lower(c);
}

/* Any byte outside ASCII counts, so that a word in another script stays whole. */
static inline bool is_letter(char c)
{
    return is_alpha(c) || (unsigned char)c >= 0x80;
}

static inline bool is_alnum(char c)
{
    return is_alpha(c) || is_digit(c);
}

static inline bool is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static inline bool is_one_of(char c, const char *set)
{
    return c && strchr(set, c);
}

static inline char to_lower(char c)
{
    return (char)(is_upper(c) ? c + ('a' - 'A') : c);
}

int str_compare(struct str a, struct str b);
bool str_eq_nocase(struct str a, struct str b);
bool str_starts_nocase(struct str s, struct str prefix);
bool str_starts_any(struct str s, const char *const *prefixes);
bool str_ends_any(struct str s, const char *const *suffixes);
size_t str_find(struct str s, struct str needle);
/* The index after the last such byte, or 0. */
size_t str_after_last(struct str s, char byte);
bool str_contains(struct str s, struct str needle);
bool str_contains_any(struct str s, const char *const *needles);
struct str str_trim(struct str s);

/* Removes prefix from *s if it is there. */
bool str_skip(struct str *s, struct str prefix);

/* Takes the next field off *rest. False once nothing is left; a final separator adds no field. */
bool str_next(struct str *rest, char separator, struct str *field);
/* The same for lines ended by LF or CRLF. */
bool str_next_line(struct str *rest, struct str *line);
/* The same for runs of characters other than white space. */
bool str_next_word(struct str *rest, struct str *word);

/* The whole slice as a decimal integer, or as a finite decimal number. */
bool str_to_int(struct str s, int64_t *out);
bool str_to_real(struct str s, double *out);

/* NUL-terminated copies. */
char *str_dup(struct arena *arena, struct str s);
char *str_lower(struct arena *arena, struct str s);
char *str_replace(struct arena *arena, struct str s, struct str from, struct str to);
PRINTF_LIKE(2, 3) char *format(struct arena *arena, const char *pattern, ...);
PRINTF_LIKE(2, 0) char *vformat(struct arena *arena, const char *pattern, va_list args);

/* C strings. NULL equals, starts with and ends with nothing. */
static inline bool equal(const char *a, const char *b)
{
    return a && b && strcmp(a, b) == 0;
}

static inline bool starts_with(const char *text, const char *prefix)
{
    return text && strncmp(text, prefix, strlen(prefix)) == 0;
}

static inline bool ends_with(const char *text, const char *suffix)
{
    return text && str_ends(str_of(text), str_of(suffix));
}

/* Whether word is among the space-separated words. */
bool among(const char *word, const char *words);

/* The position of text in a NULL-terminated list, or -1. */
int list_index(const char *const *list, const char *text);
char *list_join(struct arena *arena, const char *const *list, const char *separator);

/* Keeps a NULL after the last item, so that `items` is also a list or an argv. */
void strings_add(struct arena *arena, struct strings *strings, const char *text);
void strings_add_list(struct arena *arena, struct strings *strings, const char *const *list);
void strings_sort_unique(struct strings *strings);
