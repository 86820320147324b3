#include "checks/plain.h"

#define MAX_LABEL_BYTES 80

bool plain_add_line(struct buf *out, struct str line)
{
    bool red = false;
    for (const char *escape; line.len && (escape = memchr(line.ptr, '\033', line.len));) {
        size_t start = (size_t)(escape - line.ptr), end = start + 1;
        buf_add(out, str_slice(line, 0, start));
        if (end < line.len && line.ptr[end] == '[') {
            while (++end < line.len && line.ptr[end] < '@')
                red = red || (line.ptr[end] == '1' && is_one_of(line.ptr[end - 1], "349"));
            end++;
        } else if (end < line.len && line.ptr[end] == '(') {
            end += 2; /* terminfo's reset also chooses a character set */
        }
        line = str_from(line, end);
    }
    buf_add(out, line);
    return red;
}

static bool skip_number(struct str *rest)
{
    size_t len = 0;
    while (len < rest->len && (is_digit(rest->ptr[len]) || (len && rest->ptr[len] == '.')))
        len++;
    *rest = str_from(*rest, len);
    return len;
}

/* The name of a package or a task. It has no dot, which tells it from a file in a diagnostic. */
static bool skip_name(struct str *rest)
{
    if (!rest->len || !(is_lower(*rest->ptr) || *rest->ptr == '@'))
        return false;
    size_t len = 1;
    while (len < MIN(rest->len, MAX_LABEL_BYTES) &&
           (is_alnum(rest->ptr[len]) || is_one_of(rest->ptr[len], "/_-")))
        len++;
    *rest = str_from(*rest, len);
    return true;
}

/* "test" or "test:unit". */
static bool skip_task(struct str *rest)
{
    if (!skip_name(rest))
        return false;
    for (struct str more = *rest; str_skip(&more, STR(":")) && skip_name(&more);)
        *rest = more;
    return true;
}

/* "#8 0.41 " of Docker's builds, and "3: " of `ctest -V`. */
static bool skip_numbered_label(struct str *rest)
{
    if (str_skip(rest, STR("#")))
        return skip_number(rest) && str_skip(rest, STR(" ")) && skip_number(rest) && str_skip(rest, STR(" "));
    return skip_number(rest) && str_skip(rest, STR(": "));
}

/* "[test] " of mise. Some tools write a level in the same way. */
static bool skip_bracketed_label(struct str *rest)
{
    if (str_starts(*rest, STR("[warn]")) || str_starts(*rest, STR("[error]")))
        return false;
    return str_skip(rest, STR("[")) && skip_task(rest) && str_skip(rest, STR("] "));
}

/* "web:test: " of Turborepo, "packages/web test: " of pnpm, and "web-1  | " of Compose. */
static bool skip_package_label(struct str *rest)
{
    struct str start = *rest;
    if (!skip_name(rest))
        return false;
    bool is_folder = memchr(start.ptr, '/', start.len - rest->len);
    if (str_skip(rest, STR(":")) || (is_folder && str_skip(rest, STR(" "))))
        return skip_task(rest) && str_skip(rest, STR(": "));
    while (str_skip(rest, STR(" ")))
        if (str_skip(rest, STR("| ")))
            return true;
    return false;
}

struct str plain_without_label(struct str line)
{
    static bool (*const skippers[])(struct str *) = { skip_numbered_label, skip_bracketed_label,
                                                      skip_package_label };
    str_skip(&line, STR("##[error]"));
    for (size_t i = 0; i < ARRAY_SIZE(skippers); i++) {
        struct str rest = line;
        if (skippers[i](&rest))
            return rest;
    }
    return line;
}
