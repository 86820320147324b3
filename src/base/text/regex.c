#include "base/text/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#define MATCH_LIMIT 1000000
#define HEAP_LIMIT_KIB 16384

struct regex {
    pcre2_code *code;
    pcre2_match_data *match;
    pcre2_match_context *limits;
    struct str text;
    int groups;
};

static void *allocate(size_t size, void *arena)
{
    return arena_bytes(arena, size);
}

static void keep(void *bytes, void *arena)
{
    (void)bytes, (void)arena;
}

bool regex_compile(struct arena *arena, const char *pattern, struct regex **out, struct err *err)
{
    pcre2_general_context *memory = pcre2_general_context_create(allocate, keep, arena);
    int fault = 0;
    size_t offset = 0;
    pcre2_code *code = pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED, 0, &fault, &offset,
                                     pcre2_compile_context_create(memory));
    if (!code) {
        PCRE2_UCHAR message[128];
        pcre2_get_error_message(fault, message, sizeof message);
        return fail(err, ERR_INPUT, "bad regular expression '%s': %s at offset %zu", pattern, message,
                    offset);
    }
    *out = ARENA_NEW(arena, struct regex);
    **out = (struct regex){ code, pcre2_match_data_create_from_pattern(code, memory),
                            pcre2_match_context_create(memory) };
    pcre2_set_match_limit((*out)->limits, MATCH_LIMIT);
    pcre2_set_heap_limit((*out)->limits, HEAP_LIMIT_KIB);
    return true;
}

struct regex *regex_literal(struct arena *arena, const char *pattern)
{
    struct regex *regex = NULL;
    struct err err;
    if (!regex_compile(arena, pattern, &regex, &err))
        BUG(err.message);
    return regex;
}

bool regex_find(struct regex *regex, struct str text, size_t offset)
{
    regex->text = text.ptr ? text : STR("");
    regex->groups = pcre2_match(regex->code, (PCRE2_SPTR)regex->text.ptr, text.len, offset, 0, regex->match,
                                regex->limits);
    return regex->groups > 0;
}

struct str regex_group(const struct regex *regex, unsigned group)
{
    const size_t *bounds = pcre2_get_ovector_pointer(regex->match);
    if ((int)group >= regex->groups || bounds[2 * (size_t)group] == PCRE2_UNSET)
        return (struct str){ 0 };
    return str_slice(regex->text, bounds[2 * (size_t)group], bounds[2 * (size_t)group + 1]);
}
